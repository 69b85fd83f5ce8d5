#include "config.h"

/* What a run makes and checks before its first lane starts. */
#include "lanes-run-private.h"

#include "lanes-ledger.h"
#include "lanes-results.h"

#include <glib/gi18n.h>

static char *
get_agent_name (LanesRun *self, LanesTask *task)
{
  const LanesPlannedTask *planned = lanes_task_get_planned (task);

  return planned->agent != NULL ? planned->agent : self->plan->agent;
}

LanesAgent *
lanes_run_get_agent (LanesRun *self, LanesTask *task)
{
  return g_hash_table_lookup (self->agents, get_agent_name (self, task));
}

static gboolean
make_room (gpointer data, GError **error)
{
  LanesRun *self = data;

  return lanes_results_make_room (self->plan, self->id, error);
}

LANES_SUSPENDS static gboolean
make_agents (LanesRun *self, GStrv environment, const LanesPortOpener *opener, GError **error)
{
  g_autoptr (GHashTable) made = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->tasks->len; i++)
    {
      char *name = get_agent_name (self, self->tasks->pdata[i]);
      LanesAgent *agent;

      if (!g_hash_table_add (made, name))
        continue;
      if ((agent = lanes_agent_new (name, self->plan, environment, opener, error)) == NULL)
        return FALSE;
      g_hash_table_insert (self->agents, name, agent);
    }
  return TRUE;
}

/* A policy's secrets come from the environment, which the stored plan never holds. */
LanesOptions *
lanes_run_dup_options (LanesRun *self, LanesTask *task, GError **error)
{
  LanesOptions *options =
      lanes_run_plan_dup_options (self->plan, lanes_task_get_planned (task), error);

  if (options != NULL && self->environment != NULL)
    {
      g_strfreev (options->secrets);
      options->secrets = g_strdupv (self->environment);
    }
  return options;
}

/* The same for tasks whose lanes differ only in name. */
static char *
name_options (const LanesPlannedTask *task)
{
  GString *key = g_string_new (NULL);

  for (GStrv pair = task->options; pair[0] != NULL && pair[1] != NULL; pair += 2)
    if (!g_str_equal (pair[0], "name"))
      g_string_append_printf (key, "%s=%s\n", pair[0], pair[1]);
  return g_string_free (key, FALSE);
}

/* Checks each distinct set of options once. */
LANES_SUSPENDS static gboolean
check_lanes (LanesRun *self, GError **error)
{
  g_autoptr (GHashTable) checked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < self->tasks->len; i++)
    {
      g_autoptr (LanesOptions) options = lanes_run_dup_options (self, self->tasks->pdata[i], error);
      g_autofree char *key = name_options (lanes_task_get_planned (self->tasks->pdata[i]));

      if (options == NULL)
        return FALSE;
      if (g_hash_table_add (checked, g_steal_pointer (&key)) &&
          !lanes_fleet_check (self->fleet, options, NULL, error))
        {
          if (g_hash_table_size (checked) > 1)
            g_prefix_error (error, _ ("Task %u: "), i + 1);
          return FALSE;
        }
    }
  return TRUE;
}

gboolean
lanes_run_prepare (LanesRun *self, GStrv environment, const LanesPortOpener *opener, GError **error)
{
  g_strfreev (self->environment);
  self->environment = g_strdupv (environment);
  if (!make_agents (self, environment, opener, error) || !check_lanes (self, error))
    return FALSE;
  if (self->plan->out != NULL && !lanes_await_thread (make_room, self, error))
    return FALSE;
  return self->kind == LANES_RUN_SHOWCASE || lanes_ledger_write_plan (self->id, self->plan, error);
}
