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

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/lane/state/agent-gets-control-only-when-given",
                  test_agent_gets_control_only_when_given);
  lanes_test_add ("/lane/state/lost-person-pauses", test_lost_person_pauses);
  lanes_test_add ("/lane/state/pause-outlasts-the-start", test_pause_outlasts_the_start);
  return lanes_test_run ();
}
