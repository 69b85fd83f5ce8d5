#include "config.h"

/* The tools with which a client of `lanes mcp --fleet` makes, lists and ends lanes of its own. */
#include "lanes-access-private.h"

#include <glib/gi18n.h>

#include "lanes-error.h"

const LanesParameter lanes_lane_parameter[] = {
  { "lane", LANES_VALUE_TEXT, LANES_REQUIRED, "The name that new_lane gave.", .max = 40 },
  { NULL },
};

static const LanesParameter new_parameters[] = {
  { "name", LANES_VALUE_TEXT, LANES_OPTIONAL,
    "A short name that tells the person what the lane is for.", .max = 40 },
  { "task", LANES_VALUE_TEXT, LANES_OPTIONAL,
    "Have the agent that the person chose do this in the lane. list_lanes gives its outcome and "
    "result.",
    .max = 16000 },
  { NULL },
};

static const LanesParameter no_parameters[] = { { NULL } };

static void
describe_lane (LanesAccess *access, LanesSession *session, JsonObject *object)
{
  LanesTask *task = NULL;
  LanesLane *lane = lanes_session_get_lane (session);
  const LanesLaneStatus *status = lanes_lane_get_status (lane);

  lanes_json_set_text (object, "name", lanes_lane_get_name (lane));
  lanes_json_set_text (object, "phase",
                       lanes_enum_to_nick (LANES_TYPE_PHASE, (int) status->state.phase));
  lanes_json_set_text (object, "control",
                       lanes_enum_to_nick (LANES_TYPE_CONTROL, (int) status->state.control));
  lanes_json_set_text (object, "reason", status->reason);

  if (access->workers.runs == NULL ||
      lanes_runs_find_lane (access->workers.runs, lanes_lane_get_name (lane), &task) == NULL ||
      lanes_task_get_lane (task) != lane)
    return;
  lanes_json_set_text (object, "task", status->task);
  lanes_json_set_text (
      object, "outcome",
      lanes_enum_to_nick (LANES_TYPE_TASK_STATE, (int) lanes_task_get_status (task)->state));
  lanes_json_set_text (object, "result", lanes_task_get_status (task)->answer);
}

static LANES_SUSPENDS gboolean
new_lane (LanesAccess *access, JsonObject *arguments, LanesResult *result, GError **error)
{
  g_autoptr (LanesLock) making = lanes_lock_acquire (&access->making, access->closed, error);
  g_autoptr (JsonObject) object = json_object_new ();
  const char *name = lanes_json_get_string (arguments, "name", NULL);
  const char *task = lanes_json_get_string (arguments, "task", NULL);
  LanesSession *session;

  if (making == NULL)
    return FALSE;
  if (access->sessions->len >= access->max_lanes)
    return lanes_fail (
        error, LANES_ERROR_DENIED,
        _ ("You have as many lanes as the person allows, which is %u. End one with end_lane."),
        access->max_lanes);

  session = task != NULL ? lanes_access_add_task (access, name, task, error)
                         : lanes_access_add_lane (access, name, error);
  if (session == NULL)
    return FALSE;

  describe_lane (access, session, object);
  g_ptr_array_add (result->texts, lanes_json_print_object (object));
  return TRUE;
}

static gboolean
list_lanes (LanesAccess *access, JsonObject *arguments, LanesResult *result, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();
  JsonArray *lanes = lanes_json_add_array (object, "lanes");

  for (guint i = 0; i < access->sessions->len; i++)
    describe_lane (access, access->sessions->pdata[i], lanes_json_append_object (lanes));
  json_object_set_int_member (object, "max_lanes", access->max_lanes);
  g_ptr_array_add (result->texts, lanes_json_print_object (object));
  return TRUE;
}

static LANES_SUSPENDS gboolean
end_lane (LanesAccess *access, JsonObject *arguments, LanesResult *result, GError **error)
{
  LanesSession *found =
      lanes_access_find_session (access, json_object_get_string_member (arguments, "lane"), error);
  g_autoptr (LanesSession) session = found != NULL ? g_object_ref (found) : NULL;

  if (session == NULL)
    return FALSE;
  if (lanes_lane_get_status (lanes_session_get_lane (session))->state.control !=
      LANES_CONTROL_AGENT)
    return lanes_fail (error, LANES_ERROR_DENIED,
                       _ ("The person has paused that lane or taken it over. It is theirs until "
                          "they give it back."));

  lanes_fleet_remove (access->fleet, lanes_session_get_lane (session), NULL);
  g_ptr_array_remove (access->sessions, session);
  lanes_result_add_text (result, "%s", _ ("The lane is gone."));
  return TRUE;
}

const LanesFleetTool lanes_fleet_tools[] = {
  { "new_lane",
    "Make a lane: a fresh, isolated desktop. You can call tools on it at once; they wait until it "
    "runs.",
    new_parameters, new_lane },
  { "list_lanes", "List your lanes with their state.", no_parameters, list_lanes },
  { "end_lane", "End one of your lanes and discard everything in it.", lanes_lane_parameter,
    end_lane },
  { NULL },
};
