#include "config.h"

#include "lanes-access-private.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-text.h"
#include "lanes-tool.h"

#define LINGER_MS ((gint64) 10 * 60 * 1000)

G_DEFINE_FINAL_TYPE (LanesAccess, lanes_access, G_TYPE_OBJECT)

static void
lanes_access_finalize (GObject *object)
{
  LanesAccess *self = LANES_ACCESS (object);

  g_clear_object (&self->fleet);
  g_clear_pointer (&self->options, lanes_options_free);
  g_clear_object (&self->source);
  g_clear_object (&self->workers.runs);
  g_free (self->workers.agent);
  g_free (self->workers.base_url);
  g_free (self->workers.folder);
  g_strfreev (self->workers.environment);
  g_free (self->client_name);
  g_ptr_array_unref (self->sessions);
  g_object_unref (self->closed);
  G_OBJECT_CLASS (lanes_access_parent_class)->finalize (object);
}

static void
lanes_access_class_init (LanesAccessClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_access_finalize;
}

static void
lanes_access_init (LanesAccess *self)
{
  self->sessions = g_ptr_array_new_with_free_func (g_object_unref);
  self->closed = g_cancellable_new ();
}

LanesAccess *
lanes_access_new_for_lane (LanesLane *lane)
{
  LanesAccess *self = g_object_new (LANES_TYPE_ACCESS, NULL);

  g_ptr_array_add (self->sessions, lanes_session_new (lane));
  return self;
}

LanesAccess *
lanes_access_new_for_client (LanesFleet *fleet,
                             const LanesOptions *options,
                             guint max_lanes,
                             GError **error)
{
  g_autoptr (LanesAccess) self = g_object_new (LANES_TYPE_ACCESS, NULL);

  self->fleet = g_object_ref (fleet);
  self->options = lanes_options_copy (options);
  self->max_lanes = max_lanes;
  if (options->from != NULL)
    {
      self->source = lanes_source_open (fleet, options->from, LANES_SOURCE_AGENTS, error);
      if (self->source == NULL)
        return NULL;
      lanes_source_point_options (self->source, self->options);
    }
  return lanes_fleet_check (fleet, self->options, NULL, error) ? g_steal_pointer (&self) : NULL;
}

void
lanes_access_set_client_name (LanesAccess *self, const char *name)
{
  g_autofree char *shown = lanes_text_line (name, 40);

  g_free (self->client_name);
  self->client_name = g_strdup_printf (_ ("%s, over MCP"), shown);
}

LanesSession *
lanes_access_add_lane (LanesAccess *self, const char *name, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_copy (self->options);
  g_autoptr (LanesLane) lane = NULL;
  LanesSession *session;

  if ((name != NULL && !lanes_options_set (options, "name", name, error)) ||
      (lane = lanes_fleet_create (self->fleet, options, self->closed, error)) == NULL)
    return NULL;

  lanes_lane_get_ties (lane)->keeper = LANES_KEEPER_CLIENT;
  lanes_lane_set_label (lane, LANES_LABEL_AGENT,
                        self->client_name != NULL ? self->client_name : _ ("An MCP client"));
  session = lanes_session_new (lane);
  g_ptr_array_add (self->sessions, session);
  return session;
}

void
lanes_access_set_workers (LanesAccess *self, const LanesWorkers *workers)
{
  self->workers = (LanesWorkers){ g_object_ref (workers->runs), g_strdup (workers->agent),
                                  g_strdup (workers->base_url), g_strdup (workers->folder),
                                  g_strdupv (workers->environment) };
}

static LanesRunPlan *
plan_task (LanesAccess *self, const char *text)
{
  LanesRunPlan *plan = lanes_run_plan_new ();

  lanes_options_free (plan->options);
  g_free (plan->folder);
  plan->options = lanes_options_copy (self->options);
  plan->folder = g_strdup (self->workers.folder);
  plan->agent = g_strdup (self->workers.agent);
  plan->base_url = g_strdup (self->workers.base_url);
  plan->keep = TRUE;

  /* A plan is stored. Its lanes get their secrets from the environment. */
  g_clear_pointer (&plan->options->secrets, g_strfreev);
  plan->options->secrets = g_new0 (char *, 1);
  lanes_run_plan_add_task (plan, text, NULL);
  return plan;
}

static LANES_SUSPENDS LanesLane *
wait_for_lane (LanesTask *task, GError **error)
{
  LanesCondition changed = { 0 };
  gulong handler =
      g_signal_connect_swapped (task, "changed", G_CALLBACK (lanes_condition_broadcast), &changed);

  while (lanes_task_get_lane (task) == NULL && !lanes_task_has_ended (task))
    lanes_condition_wait (&changed, NULL, NULL);
  g_signal_handler_disconnect (task, handler);

  if (lanes_task_get_lane (task) == NULL)
    lanes_fail (error, LANES_ERROR_FAILED, "%s", lanes_task_get_status (task)->answer);
  return lanes_task_get_lane (task);
}

LanesSession *
lanes_access_add_task (LanesAccess *self, const char *name, const char *text, GError **error)
{
  g_autoptr (LanesRunPlan) plan = plan_task (self, text);
  g_autoptr (LanesRun) run = NULL;
  LanesLane *lane;

  if (self->workers.agent == NULL)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                  _ ("The person has named no agent for tasks; that takes “lanes mcp --fleet N "
                     "--agent AGENT”. Leave “task” out, and drive the lane yourself."));
      return NULL;
    }
  if ((name != NULL && !lanes_options_set (plan->options, "name", name, error)) ||
      (run = lanes_runs_start (self->workers.runs, g_steal_pointer (&plan), LANES_RUN_STORED,
                               self->workers.environment, error)) == NULL ||
      (lane = wait_for_lane (lanes_run_get_tasks (run)->pdata[0], error)) == NULL)
    return NULL;

  g_ptr_array_add (self->sessions, lanes_session_new (lane));
  return self->sessions->pdata[self->sessions->len - 1];
}

LanesSession *
lanes_access_find_session (LanesAccess *self, const char *lane_name, GError **error)
{
  for (guint i = 0; i < self->sessions->len; i++)
    if (g_strcmp0 (lanes_lane_get_name (lanes_session_get_lane (self->sessions->pdata[i])),
                   lane_name) == 0)
      return self->sessions->pdata[i];

  lanes_fail (error, LANES_ERROR_INVALID,
              _ ("“lane” must name one of your lanes. Call list_lanes, or new_lane."));
  return NULL;
}

static const LanesFleetTool *
find_fleet_tool (LanesAccess *self, const char *name)
{
  for (const LanesFleetTool *tool = lanes_fleet_tools; self->max_lanes > 0 && tool->name != NULL;
       tool++)
    if (g_str_equal (tool->name, name))
      return tool;
  return NULL;
}

JsonArray *
lanes_access_describe_tools (LanesAccess *self)
{
  JsonArray *list = lanes_tools_describe (self->max_lanes > 0 ? lanes_lane_parameter : NULL);

  for (const LanesFleetTool *tool = lanes_fleet_tools; self->max_lanes > 0 && tool->name != NULL;
       tool++)
    {
      JsonObject *entry = lanes_json_append_object (list);
      JsonObject *schema = lanes_schema_new ();

      lanes_schema_add (schema, tool->parameters);
      json_object_set_string_member (entry, "name", tool->name);
      json_object_set_string_member (entry, "description", tool->description);
      json_object_set_object_member (entry, "inputSchema", schema);
    }
  return list;
}

gboolean
lanes_access_has_tool (LanesAccess *self, const char *tool, GError **error)
{
  return find_fleet_tool (self, tool) != NULL || lanes_tool_find (tool, error) != NULL;
}

static LANES_SUSPENDS LanesResult *
call_fleet_tool (LanesAccess *self, const LanesFleetTool *tool, JsonObject *arguments)
{
  const LanesParameter *tables[] = { tool->parameters, NULL };
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) read = lanes_parameters_read (tables, arguments, &error);
  LanesResult *result = lanes_result_new ();

  if (read == NULL || !tool->run (self, read, result, &error))
    lanes_result_set_error (result, error);
  return result;
}

static LANES_SUSPENDS LanesSession *
get_only_session (LanesAccess *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLock) making = lanes_lock_acquire (&self->making, cancellable, error);

  if (making == NULL)
    return NULL;
  return self->sessions->len > 0 ? self->sessions->pdata[0]
                                 : lanes_access_add_lane (self, NULL, error);
}

static void
copy_unless_lane (JsonObject *arguments, const char *name, JsonNode *value, gpointer copy)
{
  if (!g_str_equal (name, "lane"))
    json_object_set_member (copy, name, json_node_copy (value));
}

LanesResult *
lanes_access_call (LanesAccess *self,
                   const char *tool,
                   JsonObject *arguments,
                   GCancellable *cancellable)
{
  const LanesFleetTool *fleet_tool = find_fleet_tool (self, tool);
  g_autoptr (JsonObject) rest = NULL;
  g_autoptr (GError) error = NULL;
  LanesSession *session;

  if (fleet_tool != NULL)
    return call_fleet_tool (self, fleet_tool, arguments);

  if (self->max_lanes == 0)
    session = get_only_session (self, cancellable, &error);
  else
    session =
        lanes_access_find_session (self, lanes_json_get_string (arguments, "lane", NULL), &error);
  if (session == NULL)
    return lanes_result_new_for_error (error);

  if (self->max_lanes > 0)
    {
      rest = json_object_new ();
      json_object_foreach_member (arguments, copy_unless_lane, rest);
    }
  return lanes_session_call_within (session, tool, rest != NULL ? rest : arguments,
                                    LANES_PATIENCE_MS, cancellable);
}

const char *
lanes_access_describe_wait (LanesAccess *self, JsonObject *arguments)
{
  LanesSession *session =
      lanes_access_find_session (self, lanes_json_get_string (arguments, "lane", NULL), NULL);

  if (self->max_lanes == 0 && self->sessions->len > 0)
    session = self->sessions->pdata[0];
  return session != NULL ? lanes_session_describe_wait (session) : _ ("The call is still at work.");
}

/* A lane is never taken from under a person who is using it, or has paused it to look. */
static LANES_SUSPENDS void
linger (LanesAccess *self)
{
  lanes_sleep (LINGER_MS, NULL, NULL);

  for (guint i = 0; i < self->sessions->len; i++)
    {
      LanesLane *lane = lanes_session_get_lane (self->sessions->pdata[i]);

      if (lanes_lane_get_status (lane)->state.control == LANES_CONTROL_AGENT)
        lanes_fleet_remove (self->fleet, lane, NULL);
      lanes_lane_get_ties (lane)->keeper = LANES_KEEPER_PERSON;
      lanes_lane_commit (lane);
    }
}

void
lanes_access_close (LanesAccess *self)
{
  g_cancellable_cancel (self->closed);
  g_clear_object (&self->source);
  for (guint i = 0; i < self->sessions->len; i++)
    {
      lanes_session_close (self->sessions->pdata[i]);
      if (self->fleet != NULL)
        lanes_lane_set_label (lanes_session_get_lane (self->sessions->pdata[i]),
                              LANES_LABEL_ACTIVITY,
                              _ ("Its client has gone; the lane ends ten minutes later"));
    }
  if (self->fleet != NULL && self->sessions->len > 0)
    lanes_fiber_spawn_for (self, linger);
}

void
lanes_access_close_adopted (LanesFleet *fleet)
{
  g_autoptr (LanesAccess) self = g_object_new (LANES_TYPE_ACCESS, NULL);
  GListModel *lanes = lanes_fleet_get_lanes (fleet);

  self->fleet = g_object_ref (fleet);
  for (guint i = 0; i < g_list_model_get_n_items (lanes); i++)
    {
      g_autoptr (LanesLane) lane = g_list_model_get_item (lanes, i);

      if (lanes_lane_get_ties (lane)->keeper == LANES_KEEPER_CLIENT)
        g_ptr_array_add (self->sessions, lanes_session_new (lane));
    }
  lanes_access_close (self);
}
