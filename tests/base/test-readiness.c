#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lanes-condition.h"
#include "lanes-readiness.h"
#include "lanes-test.h"

typedef struct
{
  int fd;
  GIOCondition direction;
  GCancellable *cancellable;
  gboolean is_ready;
  gboolean done;
  LanesCondition finished;
} Waiter;

static LANES_SUSPENDS void
wait_until_ready (gpointer data)
{
  Waiter *self = data;
  GPollFD polled = { self->fd, self->direction };

  while (!(self->is_ready = g_poll (&polled, 1, 0) == 1) &&
         lanes_wait_for_fd (self->fd, self->direction, self->cancellable, NULL))
    continue;
  self->done = TRUE;
  lanes_condition_broadcast (&self->finished);
}

static LANES_SUSPENDS void
start (Waiter *waiter)
{
  lanes_fiber_spawn (wait_until_ready, waiter, NULL);
  lanes_fiber_yield ();
  g_assert_false (waiter->done);
}

static LANES_SUSPENDS gboolean
finish (Waiter *waiter)
{
  while (!waiter->done)
    lanes_condition_wait (&waiter->finished, NULL, NULL);
  return waiter->is_ready;
}

static void
open_pair (int fds[2])
{
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds));
}

static void
test_both_directions (void)
{
  char buffer[4096] = "";
  Waiter reader = { .direction = G_IO_IN };
  Waiter writer = { .direction = G_IO_OUT };
  int fds[2];

  open_pair (fds);
  reader.fd = writer.fd = fds[0];
  while (write (fds[0], buffer, sizeof buffer) > 0)
    continue;
  start (&reader);
  start (&writer);

  g_assert_cmpint (write (fds[1], "x", 1), ==, 1);
  g_assert_true (finish (&reader));
  g_assert_false (writer.done);

  while (read (fds[1], buffer, sizeof buffer) > 0)
    continue;
  g_assert_true (finish (&writer));
  close (fds[0]);
  close (fds[1]);
}

static void
test_number_is_used_again (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Waiter first = { .direction = G_IO_IN, .cancellable = cancellable };
  Waiter second = { .direction = G_IO_IN };
  int old[2];
  int fresh[2];

  open_pair (old);
  open_pair (fresh);
  first.fd = second.fd = old[0];
  start (&first);
  g_cancellable_cancel (cancellable);
  g_assert_false (finish (&first));

  g_assert_no_errno (dup2 (fresh[0], second.fd));
  start (&second);
  close (fresh[1]);
  g_assert_true (finish (&second));
  close (fresh[0]);
  close (old[0]);
  close (old[1]);
}

static void
test_refused_descriptor (void)
{
  int fd = open ("/dev/null", O_RDONLY);

  g_assert_no_errno (fd);
  g_assert_true (lanes_wait_for_fd (fd, G_IO_IN, NULL, NULL));
  close (fd);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/base/readiness/a-reader-and-a-writer-share-a-descriptor", test_both_directions);
  lanes_test_add ("/base/readiness/a-number-is-used-again-after-a-cancelled-wait",
                  test_number_is_used_again);
  lanes_test_add ("/base/readiness/what-epoll-refuses-is-no-failure", test_refused_descriptor);
  return lanes_test_run ();
}
