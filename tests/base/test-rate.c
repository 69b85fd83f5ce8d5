#include "lanes-rate.h"
#include "lanes-test.h"

#define START (1000 * G_TIME_SPAN_SECOND)

static guint
count_admitted (LanesRate *rate, guint tries, gint64 now)
{
  guint admitted = 0;

  for (guint i = 0; i < tries; i++)
    admitted += lanes_rate_admit (rate, now);
  return admitted;
}

static void
test_burst_then_steady (void)
{
  LanesRate rate = { .burst = 50, .per_second = 10 };

  g_assert_cmpuint (count_admitted (&rate, 1000, START), ==, 50);
  g_assert_cmpuint (count_admitted (&rate, 1000, START + G_TIME_SPAN_SECOND), ==, 10);
  g_assert_cmpuint (count_admitted (&rate, 1000, START + G_TIME_SPAN_DAY), ==, 50);
}

static void
test_debt_is_waited_off (void)
{
  LanesRate rate = { .burst = 50, .per_second = 10 };

  g_assert_cmpint (lanes_rate_charge (&rate, 50, START), ==, 0);
  g_assert_cmpint (lanes_rate_charge (&rate, 20, START), ==, 2 * G_TIME_SPAN_SECOND);
  g_assert_cmpint (lanes_rate_charge (&rate, 10, START + G_TIME_SPAN_SECOND), ==,
                   2 * G_TIME_SPAN_SECOND);
}

static void
test_cancelling_ends_the_wait (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  LanesRate rate = { .burst = 1, .per_second = 1 };

  g_cancellable_cancel (cancellable);
  g_assert_true (lanes_rate_pace (&rate, 1, cancellable));
  g_assert_false (lanes_rate_pace (&rate, 100000, cancellable));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/base/rate/burst-then-steady", test_burst_then_steady);
  lanes_test_add ("/base/rate/debt-is-waited-off", test_debt_is_waited_off);
  lanes_test_add ("/base/rate/cancelling-ends-the-wait", test_cancelling_ends_the_wait);
  return lanes_test_run ();
}
