#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-process.h"
#include "lanes-stream.h"
#include "lanes-test.h"

typedef struct
{
  LanesLock lock;
  GString *order;
} Line;

typedef struct
{
  Line *line;
  char letter;
  GCancellable *cancellable;
} Waiter;

static void
stand_in_line (gpointer data)
{
  Waiter *waiter = data;
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&waiter->line->lock, waiter->cancellable, NULL);

  g_string_append_c (waiter->line->order, lock != NULL ? waiter->letter : '!');
  lanes_fiber_yield ();
}

static void
test_lock_is_fair (void)
{
  g_autoptr (GCancellable) impatient = g_cancellable_new ();
  g_autoptr (GString) order = g_string_new (NULL);
  Line line = { .order = order };
  Waiter waiters[] = { { &line, 'a' }, { &line, 'b', impatient }, { &line, 'c' } };
  LanesLock *lock = lanes_lock_acquire (&line.lock, NULL, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (waiters); i++)
    lanes_fiber_spawn (stand_in_line, &waiters[i], NULL);
  lanes_fiber_yield ();
  g_cancellable_cancel (impatient);
  lanes_fiber_yield ();
  lanes_lock_release (lock);

  lanes_lock_release (lanes_lock_acquire (&line.lock, NULL, NULL));
  g_assert_cmpstr (order->str, ==, "!ac");
  g_assert_false (line.lock.held);
}

static void
test_deadline_tells_why (void)
{
  g_autoptr (GCancellable) parent = g_cancellable_new ();
  g_autoptr (GCancellable) brief = lanes_deadline_new (parent, 1);
  g_autoptr (GCancellable) endless = lanes_deadline_new (parent, LANES_NO_TIME_LIMIT);
  g_autoptr (GError) error = NULL;
  LanesCondition never = { 0 };

  g_assert_false (lanes_condition_wait (&never, brief, &error));
  lanes_deadline_explain (brief, &error, "too slow");
  g_assert_error (error, LANES_ERROR, LANES_ERROR_TIMED_OUT);
  g_clear_error (&error);

  g_cancellable_cancel (parent);
  g_assert_false (lanes_condition_wait (&never, endless, &error));
  lanes_deadline_explain (endless, &error, "too slow");
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_lines_are_bounded (void)
{
  static const char text[] = "one\n\nlonger than ten\n";
  g_autoptr (GInputStream) memory =
      g_memory_input_stream_new_from_data (text, sizeof text - 1, NULL);
  g_autoptr (GBufferedInputStream) input =
      G_BUFFERED_INPUT_STREAM (g_buffered_input_stream_new_sized (memory, 2));
  g_autoptr (GString) first = lanes_stream_read_line (input, 10, NULL, NULL);
  g_autoptr (GString) second = lanes_stream_read_line (input, 10, NULL, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (first->str, ==, "one");
  g_assert_cmpstr (second->str, ==, "");
  g_assert_null (lanes_stream_read_line (input, 10, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE);
}

static void
test_process_complaint_is_harmless (void)
{
  const char *const argv[] = { "sh", "-c", "printf 'bad\\033[2J' >&2; exit 3", NULL };
  g_autoptr (GError) error = NULL;

  g_assert_null (lanes_process_run (NULL, argv, NULL, &error));
  g_assert_cmpstr (error->message, ==, "sh failed: bad\xef\xbf\xbd[2J");
}

static void
test_missing_program_is_unavailable (void)
{
  const char *const argv[] = { "lanes-no-such-program", NULL };
  g_autoptr (GError) error = NULL;

  g_assert_null (lanes_process_run (NULL, argv, NULL, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/base/lock/passes-in-order-and-skips-the-cancelled", test_lock_is_fair);
  lanes_test_add ("/base/deadline/tells-a-time-out-from-a-cancellation", test_deadline_tells_why);
  lanes_test_add ("/base/stream/lines-are-bounded", test_lines_are_bounded);
  lanes_test_add ("/base/process/complaint-is-harmless", test_process_complaint_is_harmless);
  lanes_test_add ("/base/process/missing-program-is-unavailable",
                  test_missing_program_is_unavailable);
  return lanes_test_run ();
}
