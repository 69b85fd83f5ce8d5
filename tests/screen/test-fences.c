#include "lanes-fences.h"

#define MS G_TIME_SPAN_MILLISECOND
#define START (100 * G_TIME_SPAN_SECOND)

/* Sends a fence every 20 ms until @now, and takes each answer that is due by then. */
static LanesFences
stream (gint64 now, gint64 round_trip, guint64 last_answer)
{
  LanesFences fences = { 0 };

  for (gint64 time = 0; time <= now; time += 20 * MS)
    {
      lanes_fences_send (&fences, START + time);
      if (time >= round_trip && fences.answered < last_answer)
        lanes_fences_answer (&fences, START + time);
    }
  return fences;
}

static void
test_clear_link (void)
{
  LanesFences fences = stream (1000 * MS, 200 * MS, G_MAXUINT64);

  g_assert_cmpint (fences.round_trip, ==, 200 * MS);
  g_assert_false (lanes_fences_are_congested (&fences, START + 1000 * MS));
  g_assert_cmpuint (lanes_fences_find_fresh (&fences, START + 1000 * MS), ==, fences.answered - 1);
}

static void
test_backlog (void)
{
  LanesFences fences = stream (1000 * MS, 200 * MS, 10);

  g_assert_true (lanes_fences_are_congested (&fences, START + 1000 * MS));
  g_assert_cmpuint (lanes_fences_find_fresh (&fences, START + 1000 * MS), ==, 40);
  g_assert_cmpuint (lanes_fences_find_fresh (&fences, START + 2000 * MS), ==, fences.sent + 1);

  lanes_fences_answer (&fences, START + 1000 * MS);
  g_assert_cmpint (fences.backlog, ==, 600 * MS);
}

static void
test_new_route (void)
{
  LanesFences fences = { 0 };

  lanes_fences_answer (&fences, START);
  g_assert_cmpuint (fences.answered, ==, 0);

  lanes_fences_send (&fences, START);
  lanes_fences_answer (&fences, START + MS);
  lanes_fences_send (&fences, 2 * START);
  lanes_fences_answer (&fences, 2 * START + 300 * MS);
  g_assert_cmpint (fences.round_trip, ==, 300 * MS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/screen/fences/clear-link-needs-no-new-question", test_clear_link);
  g_test_add_func ("/screen/fences/backlog-is-not-taken-for-fresh", test_backlog);
  g_test_add_func ("/screen/fences/round-trip-is-measured-again-after-a-pause", test_new_route);
  return g_test_run ();
}
