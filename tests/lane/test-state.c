#include "lanes-state.h"
#include "lanes-test.h"

static void
check_change (LanesState before, LanesChange change)
{
  g_autoptr (GError) error = NULL;
  LanesState after = before;

  if (!lanes_state_apply (&after, change, &error))
    {
      g_assert_nonnull (error);
      g_assert_cmpmem (&after, sizeof after, &before, sizeof before);
      return;
    }

  g_assert_false (lanes_phase_is_over (before.phase));
  if (after.control == LANES_CONTROL_HUMAN && before.control != LANES_CONTROL_HUMAN)
    g_assert_cmpint (before.phase, ==, LANES_PHASE_RUNNING);
  if (after.control == LANES_CONTROL_AGENT && before.control != LANES_CONTROL_AGENT &&
      !lanes_phase_is_over (after.phase))
    g_assert_cmpint (change, ==,
                     before.control == LANES_CONTROL_HUMAN ? LANES_CHANGE_HAND_BACK
                                                           : LANES_CHANGE_RESUME);
}

static void
test_agent_gets_control_only_when_given (void)
{
  g_autoptr (GEnumClass) phases = g_type_class_ref (LANES_TYPE_PHASE);
  g_autoptr (GEnumClass) controls = g_type_class_ref (LANES_TYPE_CONTROL);

  for (int phase = 0; phase <= phases->maximum; phase++)
    for (int control = 0; control <= controls->maximum; control++)
      for (int change = 0; change <= LANES_CHANGE_LOSE_PERSON; change++)
        check_change ((LanesState){ phase, control }, change);
}

static void
test_person_has_only_a_running_lane (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  LanesState state = { LANES_PHASE_QUEUED, LANES_CONTROL_AGENT };
  guint takeovers = 0;

  for (guint step = 0; step < 100000; step++)
    {
      lanes_state_apply (&state, g_rand_int_range (random, 0, LANES_CHANGE_LOSE_PERSON + 1), NULL);
      takeovers += state.control == LANES_CONTROL_HUMAN;
      if (state.control == LANES_CONTROL_HUMAN)
        g_assert_cmpint (state.phase, ==, LANES_PHASE_RUNNING);
      if (lanes_phase_is_over (state.phase))
        state = (LanesState){ LANES_PHASE_QUEUED, LANES_CONTROL_AGENT };
    }
  g_assert_cmpuint (takeovers, >, 100);
}

static void
test_lost_person_pauses (void)
{
  LanesState state = { LANES_PHASE_RUNNING, LANES_CONTROL_HUMAN };

  g_assert_true (lanes_state_apply (&state, LANES_CHANGE_LOSE_PERSON, NULL));
  g_assert_cmpint (state.control, ==, LANES_CONTROL_PAUSED);
}

static void
test_pause_outlasts_the_start (void)
{
  LanesState state = { LANES_PHASE_QUEUED, LANES_CONTROL_AGENT };

  g_assert_true (lanes_state_apply (&state, LANES_CHANGE_PAUSE, NULL));
  g_assert_true (lanes_state_apply (&state, LANES_CHANGE_ADMIT, NULL));
  g_assert_true (lanes_state_apply (&state, LANES_CHANGE_READY, NULL));
  g_assert_cmpint (state.control, ==, LANES_CONTROL_PAUSED);
}

static void
check_adoption (const LanesRemains *remains)
{
  LanesParking parking;
  LanesState state;

  lanes_state_adopt (remains, &state, &parking);
  g_assert_cmpint (state.control, !=, LANES_CONTROL_HUMAN);
  g_assert_cmpint (state.control == LANES_CONTROL_AGENT, ==,
                   remains->state.control == LANES_CONTROL_AGENT && !remains->is_stale);
  g_assert_false (lanes_phase_is_over (state.phase));
  g_assert_cmpint (state.phase == LANES_PHASE_PARKED, ==, parking != LANES_PARKING_NONE);
  if (!remains->must_start)
    g_assert_cmpint (state.phase == LANES_PHASE_RUNNING || parking == LANES_PARKING_FROZEN, ==,
                     remains->has_processes);
}

static void
test_adoption_ends_no_lane_and_gives_no_control (void)
{
  for (int control = 0; control <= LANES_CONTROL_HUMAN; control++)
    for (int parking = 0; parking <= LANES_PARKING_FILES; parking++)
      for (int wish = 0; wish <= LANES_PARKING_FILES; wish++)
        for (int flags = 0; flags < 8; flags++)
          check_adoption (&(LanesRemains){ { LANES_PHASE_RUNNING, control },
                                           parking,
                                           wish,
                                           flags & 1,
                                           (flags >> 1) & 1,
                                           flags >> 2 });
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/lane/state/agent-gets-control-only-when-given",
                  test_agent_gets_control_only_when_given);
  lanes_test_add ("/lane/state/person-has-only-a-running-lane",
                  test_person_has_only_a_running_lane);
  lanes_test_add ("/lane/state/lost-person-pauses", test_lost_person_pauses);
  lanes_test_add ("/lane/state/pause-outlasts-the-start", test_pause_outlasts_the_start);
  lanes_test_add ("/lane/state/adoption-ends-no-lane-and-gives-no-control",
                  test_adoption_ends_no_lane_and_gives_no_control);
  return lanes_test_run ();
}
