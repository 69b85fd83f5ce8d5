/* The demo from end to end in the real daemon, with the test as the person at the window. */

#include "lanes-client.h"
#include "lanes-paths.h"
#include "lanes-test.h"
#include "lanes-units.h"

#include <sys/prctl.h>

#define BUDGET (16 * LANES_GB)
#define CACTUS_X 640
#define CACTUS_Y 480

/* Makes a D-Bus call that has no results, and must succeed. */
#define CALL(method, proxy, ...)                                                                   \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (GError) call_error = NULL;                                                          \
    method (proxy, ##__VA_ARGS__, NULL, LANES_AWAIT);                                              \
    method##_finish (proxy, lanes_await (), &call_error);                                          \
    g_assert_no_error (call_error);                                                                \
  }                                                                                                \
  G_STMT_END

static LanesClient *client;

static LanesBusLane *
find_lane (const char *name)
{
  return lanes_client_find_lane (client, name, NULL);
}

static gboolean
is_in_phase (const char *name, const char *phase)
{
  return find_lane (name) != NULL &&
         g_str_equal (lanes_bus_lane_get_phase (find_lane (name)), phase);
}

/* The client owns the result. */
static LanesBusApproval *
find_approval (const char *lane)
{
  GListModel *approvals = lanes_client_get_approvals (client);

  for (guint i = 0; i < g_list_model_get_n_items (approvals); i++)
    {
      g_autoptr (LanesBusApproval) approval = g_list_model_get_item (approvals, i);

      if (g_str_equal (lanes_bus_approval_get_lane (approval), lane))
        return approval;
    }
  return NULL;
}

LANES_SUSPENDS static gboolean
history_has (const char *lane, const char *text)
{
  g_auto (GStrv) events = NULL;
  g_autofree char *all = NULL;

  lanes_bus_fleet_call_read_history (lanes_client_get_fleet (client), lane, 0, 1000, NULL,
                                     LANES_AWAIT);
  g_assert_true (lanes_bus_fleet_call_read_history_finish (lanes_client_get_fleet (client), &events,
                                                           lanes_await (), NULL));
  all = g_strjoinv ("\n", events);
  return strstr (all, text) != NULL;
}

LANES_SUSPENDS static LanesBusRun *
start_demo (guint n_lanes)
{
  LanesBusDemo *demo = lanes_bus_object_peek_demo (lanes_client_get_root (client));
  g_autoptr (GError) error = NULL;

  lanes_bus_demo_call_start (demo, n_lanes, NULL, LANES_AWAIT);
  lanes_bus_demo_call_start_finish (demo, NULL, lanes_await (), &error);
  g_assert_no_error (error);
  g_assert_cmpuint (g_list_model_get_n_items (lanes_client_get_runs (client)), ==, 1);
  return g_list_model_get_item (lanes_client_get_runs (client), 0);
}

LANES_SUSPENDS static void
pass_the_check (LanesBusLane *lane)
{
  g_autofree char *lease = NULL;

  lanes_bus_lane_call_take_over (lane, NULL, LANES_AWAIT);
  g_assert_true (lanes_bus_lane_call_take_over_finish (lane, &lease, lanes_await (), NULL));
  CALL (lanes_bus_lane_call_send_pointer, lane, lease, CACTUS_X, CACTUS_Y, 1);
  CALL (lanes_bus_lane_call_send_pointer, lane, lease, CACTUS_X, CACTUS_Y, 0);
  CALL (lanes_bus_lane_call_hand_back, lane, lease, "");
}

LANES_SUSPENDS static void
assert_ending (const char *lane, const char *answer, const char *request)
{
  lanes_test_wait_until (is_in_phase (lane, "ended"));
  g_assert_cmpstr (lanes_bus_lane_get_agent (find_lane (lane)), ==, "Scripted agent");
  g_assert_nonnull (strstr (lanes_bus_lane_get_result (find_lane (lane)), answer));
  if (!history_has (lane, request))
    g_error ("%s never got to “%s”", lane, request);
}

LANES_SUSPENDS static void
test_every_part (void)
{
  LanesBusFleet *fleet = lanes_client_get_fleet (client);
  g_autoptr (LanesBusRun) run = start_demo (0);
  g_autoptr (LanesBusApproval) approval = NULL;

  lanes_test_wait_until (is_in_phase ("find-gift", "queued") &&
                         is_in_phase ("write-review", "running"));
  g_assert_cmpuint (lanes_bus_fleet_get_budget_bytes (fleet), <, BUDGET);
  g_assert_nonnull (strstr (lanes_bus_lane_get_reason (find_lane ("find-gift")), "budget"));

  lanes_test_wait_until (find_approval ("compare-prices") != NULL);
  approval = g_object_ref (find_approval ("compare-prices"));
  g_assert_cmpstr (lanes_bus_approval_get_url (approval), ==,
                   "http://bargain-plants.test/plant/fern");
  g_assert_false (history_has ("compare-prices", "Allowed GET http://bargain"));
  CALL (lanes_bus_approval_call_allow, approval, lanes_bus_approval_get_revision (approval),
        "once");

  lanes_test_wait_until (find_approval ("track-order") != NULL);
  g_assert_cmpstr (lanes_bus_approval_get_action_class (find_approval ("track-order")), ==, "help");
  pass_the_check (find_lane ("track-order"));

  assert_ending ("fill-basket", "$44", "/keep/monstera");
  assert_ending ("fill-basket", "$44", "/keep/cactus");
  assert_ending ("compare-prices", "$14", "Allowed GET http://bargain-plants.test/plant/fern");
  assert_ending ("track-order", "Friday", "/check");
  assert_ending ("write-review", "saved", "/thanks?words=I+forgot");
  assert_ending ("find-gift", "$11", "/plant/pilea");
  lanes_test_wait_until (!lanes_bus_run_get_active (run));
  g_assert_cmpuint (lanes_bus_run_get_done (run), ==, 5);
  g_assert_cmpuint (lanes_bus_fleet_get_budget_bytes (fleet), ==, BUDGET);
}

LANES_SUSPENDS static void
test_again_with_a_denial (void)
{
  g_autoptr (LanesBusRun) run = start_demo (2);
  g_autoptr (LanesBusApproval) approval = NULL;

  lanes_test_wait_until (find_approval ("compare-prices") != NULL);
  g_assert_cmpuint (g_list_model_get_n_items (lanes_client_get_lanes (client)), ==, 2);
  approval = g_object_ref (find_approval ("compare-prices"));
  CALL (lanes_bus_approval_call_deny, approval, "");
  assert_ending ("compare-prices", "not allowed", "Denied GET http://bargain-plants.test");

  CALL (lanes_bus_run_call_dismiss, run);
  g_assert_cmpuint (g_list_model_get_n_items (lanes_client_get_lanes (client)), ==, 0);
}

/* Then a test that aborts leaves no lanes behind. */
static void
end_with_parent (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

LANES_SUSPENDS static void
test_demo (void)
{
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_DAEMON);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GSubprocess) daemon = NULL;

  g_subprocess_launcher_setenv (launcher, "G_DEBUG", "fatal-criticals", TRUE);
  g_subprocess_launcher_unsetenv (launcher, "G_MESSAGES_DEBUG");
  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  daemon = g_subprocess_launcher_spawn (launcher, NULL, program, NULL);
  lanes_test_wait_until ((client = lanes_client_connect (LANES_CONNECT_IF_RUNNING, NULL, NULL)) !=
                         NULL);
  CALL (lanes_bus_fleet_call_set_budget, lanes_client_get_fleet (client), BUDGET);

  test_every_part ();
  test_again_with_a_denial ();

  CALL (lanes_bus_fleet_call_shutdown, lanes_client_get_fleet (client));
  g_clear_object (&client);
  g_subprocess_wait_check_async (daemon, NULL, LANES_AWAIT);
  g_assert_true (g_subprocess_wait_check_finish (daemon, lanes_await (), NULL));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/demo/plays-every-part-and-can-be-run-again", test_demo);
  return lanes_test_run ();
}
