/* run, say, stop and retry. */
#include "config.h"

#include "lanes-commands.h"

#include "lanes-follow-run.h"
#include "lanes-output.h"
#include "lanes-task-file.h"
#include "lanes-units.h"

#include <glib/gi18n.h>

#define AGENT_VARIABLE "LANES_AGENT"
#define MAX_GRID 100000

typedef struct
{
  char *tasks;
  char *encoding;
  char *on_ask;
  char *max_steps;
  char *max_time;
  char *max_tokens;
  char *grid;
  char *out;
  char *earlier_run;
  gboolean redo_uncertain;
} Flags;

static void
flags_clear (Flags *self)
{
  g_free (self->tasks);
  g_free (self->encoding);
  g_free (self->on_ask);
  g_free (self->max_steps);
  g_free (self->max_time);
  g_free (self->max_tokens);
  g_free (self->grid);
  g_free (self->out);
  g_free (self->earlier_run);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flags, flags_clear)

static gboolean
parse_flags (LanesInvocation *invocation, Flags *flags, LanesRunPlan *plan, GError **error)
{
  /* A "file name" is passed on as it was typed, whatever the locale. */
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "agent", 0, 0, G_OPTION_ARG_FILENAME, &plan->agent, N_ ("anthropic:, openai:, gemini: or compatible:MODEL, script:FILE, command:CMD or inside:CMD"), N_ ("AGENT") },
    { "tasks", 0, 0, G_OPTION_ARG_FILENAME, &flags->tasks, N_ ("Read tasks from text, CSV or JSON Lines; - is standard input"), N_ ("FILE") },
    { "encoding", 0, 0, G_OPTION_ARG_STRING, &flags->encoding, N_ ("The task file’s encoding, if it is not Unicode"), N_ ("NAME") },
    { "out", 0, 0, G_OPTION_ARG_FILENAME, &flags->out, N_ ("Save results.csv and downloads here"), N_ ("DIR") },
    { "base-url", 0, 0, G_OPTION_ARG_STRING, &plan->base_url, N_ ("Where the model’s server is"), N_ ("URL") },
    { "grid", 0, 0, G_OPTION_ARG_STRING, &flags->grid, N_ ("A compatible: model points from 0 to N, not in pixels"), N_ ("N") },
    { "on-ask", 0, 0, G_OPTION_ARG_STRING, &flags->on_ask, N_ ("When a person is needed (wait)"), "wait|deny" },
    { "max-steps", 0, 0, G_OPTION_ARG_STRING, &flags->max_steps, N_ ("Steps for each task (100 for a model)"), N_ ("N") },
    { "max-time", 0, 0, G_OPTION_ARG_STRING, &flags->max_time, N_ ("Time for each task"), N_ ("TIME") },
    { "max-tokens", 0, 0, G_OPTION_ARG_STRING, &flags->max_tokens, N_ ("Tokens for each task"), N_ ("N") },
    { "keep", 0, 0, G_OPTION_ARG_NONE, &plan->keep, N_ ("Leave each lane running when its task ends") },
    { "continue", 0, 0, G_OPTION_ARG_STRING, &flags->earlier_run, N_ ("Run the tasks of an earlier run that are not done"), N_ ("RUN") },
    { "redo-uncertain", 0, 0, G_OPTION_ARG_NONE, &flags->redo_uncertain, N_ ("With --continue: also those that had sent a write") },
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */

  return lanes_invocation_parse (invocation, entries, plan->options, error);
}

/* Leaves @value alone if the flag was not given. */
static gboolean
read_count (const char *flag, const char *text, guint64 max, guint64 *value, GError **error)
{
  return text == NULL || g_ascii_string_to_unsigned (text, 10, 1, max, value, NULL) ||
         lanes_fail (error, LANES_ERROR_INVALID, _ ("%s must be a whole number from 1 to %lu."),
                     flag, (gulong) max);
}

static gboolean
read_limits (const Flags *flags, LanesRunPlan *plan, GError **error)
{
  guint64 steps = 0, grid = 0;

  if (!read_count ("--max-steps", flags->max_steps, G_MAXINT32, &steps, error) ||
      !read_count ("--grid", flags->grid, MAX_GRID, &grid, error) ||
      !read_count ("--max-tokens", flags->max_tokens, G_MAXUINT32, &plan->max_tokens, error) ||
      (flags->max_time != NULL &&
       !lanes_duration_parse (flags->max_time, &plan->max_seconds, error)))
    return FALSE;
  if (flags->on_ask != NULL &&
      !g_strv_contains ((const char *[]){ "wait", "deny", NULL }, flags->on_ask))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("--on-ask must be “wait” or “deny”."));

  plan->unattended = g_strcmp0 (flags->on_ask, "deny") == 0;
  plan->max_steps = steps;
  plan->grid = grid;
  return TRUE;
}

static gboolean
read_tasks (LanesInvocation *invocation, const Flags *flags, LanesRunPlan *plan, GError **error)
{
  LanesTaskFile file = { flags->tasks, flags->encoding, invocation->args[0] };
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) notes = NULL;

  if (flags->tasks == NULL)
    return lanes_run_plan_add_task (plan, file.pattern != NULL ? file.pattern : "", NULL) != NULL;
  if (!lanes_task_file_load (&file, plan, builder, error))
    return FALSE;

  notes = g_strv_builder_end (builder);
  for (GStrv note = notes; *note != NULL; note++)
    lanes_print_note ("%s: %s", flags->tasks, *note);
  return TRUE;
}

static gboolean
complete_plan (LanesInvocation *invocation, const Flags *flags, LanesRunPlan *plan, GError **error)
{
  if (flags->redo_uncertain)
    return lanes_invocation_refuse (invocation, _ ("--redo-uncertain goes with --continue."),
                                    error);
  if (plan->agent == NULL)
    plan->agent = g_strdup (g_getenv (AGENT_VARIABLE));
  if (!read_limits (flags, plan, error) || !read_tasks (invocation, flags, plan, error))
    return FALSE;
  if (plan->agent == NULL)
    return lanes_invocation_refuse (
        invocation, _ ("Say who does the work, as in --agent anthropic:MODEL."), error);
  plan->out = g_strdup (flags->out);
  return TRUE;
}

static LanesBusRuns *
get_runs (LanesInvocation *invocation)
{
  return lanes_bus_object_peek_runs (lanes_client_get_root (invocation->client));
}

LANES_SUSPENDS static char *
start_run (LanesInvocation *invocation, const Flags *flags, LanesRunPlan *plan, GError **error)
{
  g_auto (GStrv) environment = lanes_run_plan_dup_environment ();
  g_autofree char *json = NULL;
  char *id = NULL;

  if (!complete_plan (invocation, flags, plan, error) ||
      !lanes_invocation_connect (invocation, error))
    return NULL;

  json = lanes_run_plan_to_json (plan);
  lanes_bus_runs_call_start (get_runs (invocation), json, (const char *const *) environment, TRUE,
                             invocation->cancellable, LANES_AWAIT);
  lanes_bus_runs_call_start_finish (get_runs (invocation), &id, lanes_await (), error);
  return id;
}

static gboolean
changes_plan (LanesInvocation *invocation, const Flags *flags, LanesRunPlan *plan)
{
  g_autoptr (LanesRunPlan) blank = lanes_run_plan_new ();
  g_autofree char *usual = lanes_run_plan_to_json (blank);
  g_autofree char *given = read_limits (flags, plan, NULL) ? lanes_run_plan_to_json (plan) : NULL;

  return invocation->n_args > 0 || flags->tasks != NULL || flags->on_ask != NULL ||
         g_strcmp0 (usual, given) != 0;
}

LANES_SUSPENDS static char *
continue_run (LanesInvocation *invocation, const Flags *flags, LanesRunPlan *plan, GError **error)
{
  g_auto (GStrv) environment = lanes_run_plan_dup_environment ();

  if (changes_plan (invocation, flags, plan))
    {
      lanes_invocation_refuse (invocation,
                               _ ("A run keeps its tasks, agent and options, so --continue takes "
                                  "only --out and --redo-uncertain."),
                               error);
      return NULL;
    }
  if (!lanes_invocation_connect (invocation, error))
    return NULL;

  lanes_bus_runs_call_continue (get_runs (invocation), flags->earlier_run,
                                (const char *const *) environment,
                                flags->out != NULL ? flags->out : "", flags->redo_uncertain,
                                invocation->cancellable, LANES_AWAIT);
  return lanes_bus_runs_call_continue_finish (get_runs (invocation), lanes_await (), error)
             ? g_strdup (flags->earlier_run)
             : NULL;
}

gboolean
lanes_command_run (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesRunPlan) plan = lanes_run_plan_new ();
  g_autoptr (LanesBusRun) run = NULL;
  g_auto (Flags) flags = { 0 };
  g_autofree char *id = NULL;

  if (!parse_flags (invocation, &flags, plan, error))
    return FALSE;
  if (flags.out != NULL)
    {
      g_autofree char *typed = flags.out;

      flags.out = g_canonicalize_filename (typed, NULL);
    }

  id = flags.earlier_run != NULL ? continue_run (invocation, &flags, plan, error)
                                 : start_run (invocation, &flags, plan, error);
  run = id != NULL ? lanes_invocation_dup_run (invocation, id, error) : NULL;
  return run != NULL && lanes_follow_run (invocation, run, LANES_FOLLOW_RUN, error);
}

LANES_SUSPENDS static gboolean
begin_steering (LanesInvocation *invocation, GError **error)
{
  return lanes_invocation_parse (invocation, NULL, NULL, error) &&
         lanes_invocation_connect (invocation, error);
}

gboolean
lanes_command_say (LanesInvocation *invocation, GError **error)
{
  if (!begin_steering (invocation, error))
    return FALSE;
  lanes_bus_runs_call_say (get_runs (invocation), invocation->args[0], invocation->args[1],
                           invocation->cancellable, LANES_AWAIT);
  return lanes_bus_runs_call_say_finish (get_runs (invocation), lanes_await (), error);
}

gboolean
lanes_command_stop (LanesInvocation *invocation, GError **error)
{
  if (!begin_steering (invocation, error))
    return FALSE;
  lanes_bus_runs_call_stop_task (get_runs (invocation), invocation->args[0],
                                 invocation->cancellable, LANES_AWAIT);
  return lanes_bus_runs_call_stop_task_finish (get_runs (invocation), lanes_await (), error);
}

gboolean
lanes_command_retry (LanesInvocation *invocation, GError **error)
{
  g_auto (GStrv) environment = lanes_run_plan_dup_environment ();

  if (!begin_steering (invocation, error))
    return FALSE;
  lanes_bus_runs_call_retry_task (get_runs (invocation), invocation->args[0],
                                  (const char *const *) environment, invocation->cancellable,
                                  LANES_AWAIT);
  return lanes_bus_runs_call_retry_task_finish (get_runs (invocation), lanes_await (), error);
}
