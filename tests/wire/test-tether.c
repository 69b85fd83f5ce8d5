#include "lanes-deadline.h"
#include "lanes-stream.h"
#include "lanes-test.h"
#include "lanes-tether.h"

#define TOTAL (3 * 1000 * 1000)

typedef struct
{
  LanesTether *tether;
  GIOStream *carrier;
  gboolean done;
} Leg;

typedef struct
{
  LanesTether *tether;
  GBytes *bytes;
  gboolean done;
} Transfer;

static LanesTether *
new_tether (void)
{
  return lanes_tether_new (1, NULL);
}

static void
new_pair (GIOStream **a, GIOStream **b)
{
  int fd;

  *a = lanes_stream_new_pair (&fd, NULL);
  *b = lanes_stream_new_for_socket (fd, NULL);
}

static void
carry (gpointer data)
{
  Leg *leg = data;

  lanes_tether_carry (leg->tether, leg->carrier);
  g_clear_object (&leg->carrier);
  leg->done = TRUE;
}

static void
send_all (gpointer data)
{
  Transfer *transfer = data;

  g_assert_true (lanes_stream_write (
      g_io_stream_get_output_stream (lanes_tether_get_stream (transfer->tether)),
      g_bytes_get_data (transfer->bytes, NULL), TOTAL, NULL, NULL));
  transfer->done = TRUE;
}

static void
receive_all (gpointer data)
{
  Transfer *transfer = data;
  g_autofree guint8 *buffer = g_malloc (TOTAL);

  g_assert_true (lanes_stream_read_exactly (
      g_io_stream_get_input_stream (lanes_tether_get_stream (transfer->tether)), buffer, TOTAL,
      NULL, NULL));
  g_assert_cmpmem (buffer, TOTAL, g_bytes_get_data (transfer->bytes, NULL), TOTAL);
  transfer->done = TRUE;
}

static GBytes *
new_noise (void)
{
  guint32 *words = g_malloc (TOTAL);

  for (gsize i = 0; i < TOTAL / sizeof *words; i++)
    words[i] = g_test_rand_int ();
  return g_bytes_new_take (words, TOTAL);
}

/* Passes on some of what has come, and loses the rest. */
static void
pass_some (GIOStream *from, GIOStream *to)
{
  g_autofree guint8 *buffer = g_malloc (100000);
  gssize count = g_pollable_input_stream_read_nonblocking (
      G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (from)), buffer,
      g_test_rand_int_range (1, 100000), NULL, NULL);

  if (count > 0)
    lanes_stream_write (g_io_stream_get_output_stream (to), buffer, count, NULL, NULL);
}

static void
carry_briefly (LanesTether *near, LanesTether *far)
{
  Leg legs[] = { { near }, { far } };
  GIOStream *middle[2];

  for (int i = 0; i < 2; i++)
    {
      new_pair (&legs[i].carrier, &middle[i]);
      lanes_fiber_spawn (carry, &legs[i], NULL);
    }
  for (int turns = g_test_rand_int_range (0, 8); turns > 0; turns--)
    {
      lanes_sleep (1, NULL, NULL);
      pass_some (middle[0], middle[1]);
      pass_some (middle[1], middle[0]);
    }
  for (int i = 0; i < 2; i++)
    {
      g_io_stream_close (middle[i], NULL, NULL);
      g_object_unref (middle[i]);
    }
  lanes_test_wait_until (legs[0].done && legs[1].done);
}

static void
test_once_and_in_order (void)
{
  g_autoptr (LanesTether) near = new_tether ();
  g_autoptr (LanesTether) far = new_tether ();
  g_autoptr (GBytes) there = new_noise ();
  g_autoptr (GBytes) back = new_noise ();
  Transfer sent[] = { { near, there }, { far, back } };
  Transfer received[] = { { far, there }, { near, back } };
  guint carriers = 0;

  for (int i = 0; i < 2; i++)
    {
      lanes_fiber_spawn (send_all, &sent[i], NULL);
      lanes_fiber_spawn (receive_all, &received[i], NULL);
    }
  for (; !sent[0].done || !sent[1].done || !received[0].done || !received[1].done; carriers++)
    {
      carry_briefly (near, far);
      g_assert_cmpuint (lanes_tether_get_session (near), ==, 1);
      g_assert_cmpuint (lanes_tether_get_session (far), ==, 1);
    }

  g_assert_cmpuint (carriers, >, 4);
  lanes_tether_close (near);
  lanes_tether_close (far);
}

static void
test_bad_frame (gconstpointer header)
{
  g_autoptr (LanesTether) tether = new_tether ();
  g_autoptr (GIOStream) carrier = NULL;
  g_autoptr (GIOStream) peer = NULL;
  char byte;

  new_pair (&carrier, &peer);
  lanes_stream_write (g_io_stream_get_output_stream (peer), header, 12, NULL, NULL);
  lanes_tether_carry (tether, carrier);

  g_assert_cmpuint (lanes_tether_get_session (tether), ==, 0);
  g_assert_cmpint (
      lanes_stream_read (g_io_stream_get_input_stream (lanes_tether_get_stream (tether)), &byte, 1,
                         NULL, NULL),
      ==, 0);
}

static gboolean
read_hello_after (gsize noise_size, guint64 *session)
{
  g_autofree char *noise = g_strnfill (noise_size, 'L');
  g_autoptr (GIOStream) near = NULL;
  g_autoptr (GIOStream) far = NULL;

  new_pair (&near, &far);
  lanes_stream_write (g_io_stream_get_output_stream (far), noise, noise_size, NULL, NULL);
  lanes_tether_write_hello (far, 42, NULL, NULL);
  return lanes_tether_read_hello (near, session, NULL, NULL);
}

static void
test_noise (void)
{
  guint64 session = 0;

  g_assert_true (read_hello_after (300, &session));
  g_assert_cmpuint (session, ==, 42);
  g_assert_false (read_hello_after (20000, &session));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/wire/tether/bytes-arrive-once-whatever-is-cut", test_once_and_in_order);
  lanes_test_add_data ("/wire/tether/confirming-unsent-bytes-closes-it", "\0\0\0\0\0\0\0\1\0\0\0\0",
                       test_bad_frame);
  lanes_test_add_data ("/wire/tether/huge-frame-closes-it", "\0\0\0\0\0\0\0\0\xff\0\0\0",
                       test_bad_frame);
  lanes_test_add ("/wire/tether/a-login-script-may-print-a-little", test_noise);
  return lanes_test_run ();
}
