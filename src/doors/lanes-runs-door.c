/* The interfaces Runs, Run, Agent and Demo. */

#include "config.h"

#include "lanes-interfaces.h"

#include "lanes-demo.h"

#define RUNS_KEY "lanes-runs"

/* Agent, on the object of a task's lane */

static void
update_agent (LanesTask *task, LanesBusAgent *bus)
{
  const LanesTaskStatus *status = lanes_task_get_status (task);

  lanes_bus_agent_set_outcome (bus,
                               lanes_enum_to_nick (LANES_TYPE_TASK_STATE, (int) status->state));
  lanes_bus_agent_set_stuck (bus, status->stuck);
  lanes_bus_agent_set_steps (bus, status->steps);
  lanes_bus_agent_set_input_tokens (bus, status->usage.input);
  lanes_bus_agent_set_output_tokens (bus, status->usage.output);
  if (lanes_task_has_ended (task))
    {
      lanes_bus_agent_set_takes_messages (bus, FALSE);
      g_signal_handlers_disconnect_by_func (task, update_agent, bus);
    }
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

static void
export_agent (LanesLane *lane, LanesBusObjectSkeleton *object)
{
  g_autoptr (LanesBusAgent) bus = NULL;
  LanesTask *task;
  LanesRun *run = lanes_runs_find_lane (g_object_get_data (G_OBJECT (object), RUNS_KEY),
                                        lanes_lane_get_name (lane), &task);

  if (run == NULL || lanes_task_has_ended (task))
    return;
  g_signal_handlers_disconnect_by_func (lane, export_agent, object);

  bus = lanes_bus_agent_skeleton_new ();
  lanes_bus_agent_set_run (bus, lanes_run_get_id (run));
  lanes_bus_agent_set_takes_messages (
      bus, lanes_agent_get_hearing (lanes_run_get_agent (run, task)) != LANES_HEARS_NOTHING);
  update_agent (task, bus);
  g_signal_connect_object (task, "changed", G_CALLBACK (update_agent), bus, G_CONNECT_DEFAULT);
  lanes_bus_object_skeleton_set_agent (object, bus);
}

/* An adopted lane gets its agent back later. */
void
lanes_agent_interface_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane)
{
  g_object_set_data (G_OBJECT (object), RUNS_KEY, lanes_owner_door_get_runs (door));
  if (lanes_lane_get_ties (lane)->keeper == LANES_KEEPER_TASK)
    g_signal_connect_object (lane, "changed", G_CALLBACK (export_agent), object, G_CONNECT_DEFAULT);
  export_agent (lane, object);
}

/* Run */

static char *
print_record (LanesTask *task)
{
  g_autoptr (JsonObject) record = lanes_task_dup_record (task);

  return lanes_json_print_object (record);
}

static void
read_tasks (LanesBusRun *bus, GDBusMethodInvocation *invocation, GError **error, LanesRun *run)
{
  GPtrArray *tasks = lanes_run_get_tasks (run);
  g_auto (GStrv) records = g_new0 (char *, tasks->len + 1);

  for (guint i = 0; i < tasks->len; i++)
    records[i] = print_record (tasks->pdata[i]);
  lanes_bus_run_complete_read_tasks (bus, invocation, (const char *const *) records);
}

LANES_SUSPENDS static void
read_results (LanesBusRun *bus, GDBusMethodInvocation *invocation, GError **error, LanesRun *run)
{
  g_autofree char *csv = lanes_run_format_results (run);

  lanes_bus_run_complete_read_results (bus, invocation, csv);
}

LANES_SUSPENDS static void
stop_run (LanesBusRun *bus, GDBusMethodInvocation *invocation, GError **error, LanesRun *run)
{
  lanes_run_stop (run);
  lanes_bus_run_complete_stop (bus, invocation);
}

LANES_SUSPENDS static void
dismiss_run (LanesBusRun *bus, GDBusMethodInvocation *invocation, GError **error, LanesRun *run)
{
  lanes_run_close (run);
  lanes_bus_run_complete_dismiss (bus, invocation);
}

static const LanesBusMethod run_methods[] = {
  { "handle-read-tasks", G_CALLBACK (read_tasks) },
  { "handle-read-results", G_CALLBACK (read_results) },
  { "handle-stop", G_CALLBACK (stop_run) },
  { "handle-dismiss", G_CALLBACK (dismiss_run) },
};

static void
update_run (LanesRun *run, LanesBusRun *bus)
{
  const LanesRunStatus *status = lanes_run_get_status (run);

  lanes_bus_run_set_active (bus, status->active);
  lanes_bus_run_set_ended (bus, status->ended);
  lanes_bus_run_set_done (bus, status->done);
  lanes_bus_run_set_problem (bus, status->problem);
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

static void
announce_task (LanesRun *run, LanesTask *task, LanesBusRun *bus)
{
  g_autofree char *record = print_record (task);

  lanes_bus_run_emit_task_changed (bus, record);
}

static void
export_run (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, GObject *item)
{
  g_autoptr (LanesBusRun) bus = lanes_bus_run_skeleton_new ();
  LanesRun *run = LANES_RUN (item);

  lanes_bus_run_set_id (bus, lanes_run_get_id (run));
  lanes_bus_run_set_agent (bus, lanes_run_get_plan (run)->agent);
  lanes_bus_run_set_created (bus, lanes_run_get_status (run)->created);
  lanes_bus_run_set_total (bus, lanes_run_get_tasks (run)->len);
  update_run (run, bus);
  g_signal_connect_object (run, "changed", G_CALLBACK (update_run), bus, G_CONNECT_DEFAULT);
  g_signal_connect_object (run, "task-changed", G_CALLBACK (announce_task), bus, G_CONNECT_DEFAULT);
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), run_methods, G_N_ELEMENTS (run_methods), item);
  lanes_bus_object_skeleton_set_run (object, bus);
}

/* Runs */

static void
close_soon (LanesRun *run)
{
  lanes_fiber_spawn_for (run, lanes_run_close);
}

/* However the caller goes, even by SIGKILL, its run goes too. */
static void
attach (LanesRun *run, GDBusMethodInvocation *invocation)
{
  GCancellable *presence = lanes_bus_get_presence (invocation);

  lanes_run_mark_attached (run);
  g_signal_connect_object (presence, "cancelled", G_CALLBACK (close_soon), run, G_CONNECT_SWAPPED);
  if (g_cancellable_is_cancelled (presence))
    close_soon (run);
}

LANES_SUSPENDS static void
start_run (LanesBusRuns *bus,
           GDBusMethodInvocation *invocation,
           const char *json,
           GStrv environment,
           gboolean attached,
           GError **error,
           LanesRuns *runs)
{
  LanesRunPlan *plan = lanes_run_plan_new_from_json (json, error);
  g_autoptr (LanesRun) run =
      plan != NULL ? lanes_runs_start (runs, plan, LANES_RUN_STORED, environment, error) : NULL;

  if (run == NULL)
    return;
  if (attached)
    attach (run, invocation);
  lanes_bus_runs_complete_start (bus, invocation, lanes_run_get_id (run));
}

LANES_SUSPENDS static void
continue_run (LanesBusRuns *bus,
              GDBusMethodInvocation *invocation,
              const char *id,
              GStrv environment,
              const char *out,
              gboolean redo_uncertain,
              GError **error,
              LanesRuns *runs)
{
  g_autoptr (LanesRun) run =
      lanes_runs_continue (runs, id, *out != '\0' ? out : NULL, redo_uncertain, environment, error);

  if (run == NULL)
    return;
  attach (run, invocation);
  lanes_bus_runs_complete_continue (bus, invocation);
}

static void
say (LanesBusRuns *bus,
     GDBusMethodInvocation *invocation,
     const char *lane,
     const char *text,
     GError **error,
     LanesRuns *runs)
{
  if (lanes_runs_say (runs, lane, text, error))
    lanes_bus_runs_complete_say (bus, invocation);
}

LANES_SUSPENDS static void
stop_task (LanesBusRuns *bus,
           GDBusMethodInvocation *invocation,
           const char *lane,
           GError **error,
           LanesRuns *runs)
{
  if (lanes_runs_stop_task (runs, lane, error))
    lanes_bus_runs_complete_stop_task (bus, invocation);
}

LANES_SUSPENDS static void
retry_task (LanesBusRuns *bus,
            GDBusMethodInvocation *invocation,
            const char *lane,
            GStrv environment,
            GError **error,
            LanesRuns *runs)
{
  if (lanes_runs_retry_task (runs, lane, environment, error))
    lanes_bus_runs_complete_retry_task (bus, invocation);
}

static const LanesBusMethod runs_methods[] = {
  { "handle-start", G_CALLBACK (start_run) },
  { "handle-continue", G_CALLBACK (continue_run) },
  { "handle-say", G_CALLBACK (say) },
  { "handle-stop-task", G_CALLBACK (stop_task) },
  { "handle-retry-task", G_CALLBACK (retry_task) },
};

/* Demo */

LANES_SUSPENDS static void
start_demo (LanesBusDemo *bus,
            GDBusMethodInvocation *invocation,
            guint n_lanes,
            GError **error,
            LanesRuns *runs)
{
  g_autoptr (LanesRun) run = lanes_demo_start (runs, n_lanes, error);

  if (run != NULL)
    lanes_bus_demo_complete_start (bus, invocation, lanes_run_get_id (run));
}

static const LanesBusMethod demo_methods[] = {
  { "handle-start", G_CALLBACK (start_demo) },
};

void
lanes_runs_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  g_autoptr (LanesBusRuns) runs_bus = lanes_bus_runs_skeleton_new ();
  g_autoptr (LanesBusDemo) demo_bus = lanes_bus_demo_skeleton_new ();
  LanesRuns *runs = lanes_owner_door_get_runs (door);

  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (runs_bus), runs_methods, G_N_ELEMENTS (runs_methods),
                   G_OBJECT (runs));
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (demo_bus), demo_methods, G_N_ELEMENTS (demo_methods),
                   G_OBJECT (runs));
  lanes_bus_object_skeleton_set_runs (root, runs_bus);
  lanes_bus_object_skeleton_set_demo (root, demo_bus);
  lanes_owner_door_mirror (door, "runs", G_LIST_MODEL (runs), export_run);
}
