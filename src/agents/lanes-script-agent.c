/* script:FILE makes the tool calls of a file, one after another. */

#include "config.h"

#include "lanes-agent.h"

#include "lanes-deadline.h"
#include "lanes-encoding.h"
#include "lanes-error.h"
#include "lanes-script.h"
#include "lanes-units.h"

#include <glib/gi18n.h>

#define MAX_SCRIPT_BYTES (4 * LANES_MB)

/* Enough for any script that does not go round in circles. */
#define SPARE_STEPS 100

struct _LanesScriptAgent
{
  LanesAgent parent_instance;
  GArray *steps;
};

G_DEFINE_FINAL_TYPE (LanesScriptAgent, lanes_script_agent, LANES_TYPE_AGENT)

LANES_SUSPENDS static GBytes *
load (GFile *file, GError **error)
{
  g_autoptr (GFileInfo) info = NULL;

  g_file_query_info_async (file, "standard::type,standard::size", G_FILE_QUERY_INFO_NONE,
                           G_PRIORITY_DEFAULT, NULL, LANES_AWAIT);
  info = g_file_query_info_finish (file, lanes_await (), error);
  if (info == NULL)
    return NULL;
  if (g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR ||
      (guint64) g_file_info_get_size (info) > MAX_SCRIPT_BYTES)
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("A script must be an ordinary file of up to 4 MB."));
      return NULL;
    }

  g_file_load_bytes_async (file, NULL, LANES_AWAIT);
  return g_file_load_bytes_finish (file, lanes_await (), NULL, error);
}

static char *
lanes_script_agent_set_up (LanesAgent *agent, const LanesAgentSetup *setup, GError **error)
{
  LanesScriptAgent *self = LANES_SCRIPT_AGENT (agent);
  g_autofree char *path = g_canonicalize_filename (setup->argument, setup->plan->folder);
  g_autoptr (GFile) file = g_str_has_prefix (setup->argument, "resource:///")
                               ? g_file_new_for_uri (setup->argument)
                               : g_file_new_for_path (path);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GBytes) bytes = load (file, &cause);
  gboolean guessed;
  g_autofree char *text =
      bytes != NULL ? lanes_encoding_decode (bytes, NULL, &guessed, &cause) : NULL;

  self->steps = text != NULL ? lanes_script_parse (text, &cause) : NULL;
  if (self->steps != NULL)
    return g_strdup (_ ("Scripted agent"));
  lanes_fail (error, LANES_ERROR_INVALID, "%s: %s", setup->argument, cause->message);
  return NULL;
}

static JsonObject *
fill_arguments (LanesTask *task, JsonObject *arguments)
{
  JsonObject *filled = lanes_json_copy_object (arguments);
  g_autoptr (GList) names = arguments != NULL ? json_object_get_members (arguments) : NULL;

  for (GList *name = names; name != NULL; name = name->next)
    {
      const char *text = lanes_json_get_string (arguments, name->data, NULL);
      g_autofree char *value = text != NULL
                                   ? lanes_run_plan_fill (lanes_task_get_plan (task),
                                                          lanes_task_get_planned (task), text)
                                   : NULL;

      lanes_json_set_text (filled, name->data, value);
    }
  return filled;
}

/* Gives the text of the result. */
LANES_SUSPENDS static char *
make_call (LanesTask *task, const LanesScriptStep *step, GError **error)
{
  g_autoptr (JsonObject) arguments = fill_arguments (task, step->arguments);
  g_autoptr (LanesResult) result = lanes_task_call (task, step->tool, arguments);
  g_autofree char *text = lanes_result_dup_text (result);
  g_autofree char *expected =
      lanes_run_plan_fill (lanes_task_get_plan (task), lanes_task_get_planned (task),
                           step->expect != NULL ? step->expect : "");

  if (lanes_result_is_error (result))
    lanes_agent_fail_with_result (result, error);
  else if (strstr (text, expected) == NULL)
    lanes_fail (error, LANES_ERROR_FAILED, _ ("The result does not contain “%s”: %s"), expected,
                text);
  else
    return g_steal_pointer (&text);

  g_prefix_error (error, _ ("Line %u: "), step->line);
  return NULL;
}

static char *
lanes_script_agent_work (LanesAgent *agent, LanesTask *task, GError **error)
{
  GArray *steps = LANES_SCRIPT_AGENT (agent)->steps;
  GCancellable *cancellable = lanes_task_get_cancellable (task);
  const LanesPast *past = lanes_task_get_past (task);
  g_autofree char *last =
      g_strdup (past != NULL && past->last_result != NULL ? past->last_result : "");

  for (guint next = past != NULL ? past->position : 0; next < steps->len;)
    {
      const LanesScriptStep *step = &g_array_index (steps, LanesScriptStep, next++);
      g_autoptr (GCancellable) turn = NULL;

      if (lanes_task_get_trail (task) != NULL)
        lanes_trail_mark (lanes_task_get_trail (task), next - 1, last);
      if (!lanes_sleep (step->pause_ms, cancellable, error) ||
          (turn = lanes_lane_wait_for_turn (lanes_task_get_lane (task), cancellable, error)) ==
              NULL)
        return NULL;
      if (step->say != NULL)
        lanes_task_report (task, step->say);

      if (step->tool != NULL)
        {
          if (!lanes_task_count_step (task, steps->len + SPARE_STEPS, error))
            return NULL;
          g_free (last);
          last = make_call (task, step, step->otherwise < 0 ? error : NULL);
          if (last == NULL && step->otherwise < 0)
            return NULL;
          if (last == NULL)
            {
              last = g_strdup ("");
              next = step->otherwise;
              continue;
            }
        }

      if (step->answer != NULL)
        return lanes_run_plan_fill (lanes_task_get_plan (task), lanes_task_get_planned (task),
                                    step->answer);
    }
  return g_steal_pointer (&last);
}

static void
lanes_script_agent_finalize (GObject *object)
{
  g_clear_pointer (&LANES_SCRIPT_AGENT (object)->steps, g_array_unref);
  G_OBJECT_CLASS (lanes_script_agent_parent_class)->finalize (object);
}

static void
lanes_script_agent_class_init (LanesScriptAgentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_script_agent_finalize;
  LANES_AGENT_CLASS (klass)->can_resume = TRUE;
  LANES_AGENT_CLASS (klass)->set_up = lanes_script_agent_set_up;
  LANES_AGENT_CLASS (klass)->work = lanes_script_agent_work;
}

static void
lanes_script_agent_init (LanesScriptAgent *self)
{
}
