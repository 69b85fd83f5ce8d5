#include "config.h"

#include "lanes-follow-run.h"

#include "lanes-output.h"
#include "lanes-text.h"
#include "lanes-units.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#define N_STATES (LANES_TASK_UNCERTAIN + 1)
#define MAX_LINE_CHARS 200

/* Back to the start of the line, and clear it. The line itself is written with wrapping off. */
#define ERASE_LINE "\r\033[K"
#define UNWRAPPED "\033[?7l%s\033[?7h"

static const struct
{
  const char *word;
  int exit_code;
} states[N_STATES] = {
  [LANES_TASK_QUEUED] = { N_ ("queued"), LANES_ERROR_FAILED },
  [LANES_TASK_RUNNING] = { N_ ("running"), LANES_ERROR_FAILED },
  [LANES_TASK_DONE] = { N_ ("done"), EXIT_SUCCESS },
  [LANES_TASK_FAILED] = { N_ ("failed"), LANES_ERROR_FAILED },
  [LANES_TASK_DENIED] = { N_ ("denied"), LANES_ERROR_DENIED },
  [LANES_TASK_UNAVAILABLE] = { N_ ("unavailable"), LANES_ERROR_UNAVAILABLE },
  [LANES_TASK_TIMED_OUT] = { N_ ("timed out"), LANES_ERROR_TIMED_OUT },
  [LANES_TASK_STOPPED] = { N_ ("stopped"), LANES_ERROR_FAILED },
  [LANES_TASK_UNCERTAIN] = { N_ ("uncertain"), LANES_ERROR_FAILED },
};

typedef struct
{
  LanesInvocation *invocation;
  LanesBusRun *run;
  GPtrArray *tasks;      /* the last record of each, or NULL */
  GHashTable *announced; /* ids of approvals, and the queue */
  gboolean has_status_line;
} Follower;

typedef struct
{
  guint counts[N_STATES];
  gint64 input_tokens;
  gint64 output_tokens;
  guint with_writes;
} Tally;

LanesBusRun *
lanes_invocation_dup_run (LanesInvocation *self, const char *id, GError **error)
{
  GListModel *runs = lanes_client_get_runs (self->client);

  for (guint i = 0; i < g_list_model_get_n_items (runs); i++)
    {
      g_autoptr (LanesBusRun) run = g_list_model_get_item (runs, i);

      if (g_str_equal (lanes_bus_run_get_id (run), id))
        return g_steal_pointer (&run);
    }
  lanes_fail (error, LANES_ERROR_FAILED, _ ("The run was dismissed."));
  return NULL;
}

static LanesTaskState
state_of (JsonObject *task)
{
  return lanes_enum_from_nick (LANES_TYPE_TASK_STATE, lanes_json_get_string (task, "outcome", ""),
                               LANES_TASK_QUEUED);
}

static Tally
tally_tasks (const Follower *self)
{
  Tally tally = { 0 };

  for (guint i = 0; i < self->tasks->len; i++)
    {
      JsonObject *task = self->tasks->pdata[i];

      tally.counts[state_of (task)]++;
      tally.input_tokens += lanes_json_get_int (task, "input_tokens", 0);
      tally.output_tokens += lanes_json_get_int (task, "output_tokens", 0);
      tally.with_writes += lanes_json_count (lanes_json_get_array (task, "writes")) > 0;
    }
  return tally;
}

static char *
describe_tally (const Tally *tally)
{
  GString *text = g_string_new (NULL);

  for (guint state = 0; state < N_STATES; state++)
    if (tally->counts[state] > 0)
      g_string_append_printf (text, "%s%u %s", text->len > 0 ? ", " : "", tally->counts[state],
                              _ (states[state].word));
  if (tally->input_tokens > 0)
    g_string_append_printf (text, _ ("; %'ld tokens in, %'ld out"), (long) tally->input_tokens,
                            (long) tally->output_tokens);
  return g_string_free (text, FALSE);
}

static void
erase_status (const Follower *self)
{
  if (self->has_status_line)
    g_printerr (ERASE_LINE);
}

static void
draw_status (const Follower *self)
{
  Tally tally = tally_tasks (self);
  g_autofree char *text = describe_tally (&tally);

  if (self->has_status_line)
    g_printerr (ERASE_LINE UNWRAPPED, text);
}

/* @members may be NULL. The event is printed once the caller has added the rest. */
static JsonObject *
new_event (const Follower *self, const char *type, JsonObject *members)
{
  g_autofree char *now = lanes_time_format (g_get_real_time ());
  JsonObject *event = lanes_json_copy_object (members);

  lanes_json_set_text (event, "type", type);
  lanes_json_set_text (event, "time", now);
  lanes_json_set_text (event, "run", lanes_bus_run_get_id (self->run));
  return event;
}

/* The answer to a lone task is all that goes to standard output, so that it can be piped. */
static void
print_outcome (const Follower *self, JsonObject *task)
{
  const char *lane = lanes_json_get_string (task, "lane", "");
  const char *answer = lanes_json_get_string (task, "answer", "");
  g_auto (GStrv) lines = g_strsplit (answer, "\n", -1);
  g_autofree char *joined = g_strjoinv (" ", lines);
  g_autofree char *shortened = lanes_text_line (g_strdelimit (joined, "\t", ' '), MAX_LINE_CHARS);
  g_auto (GStrv) writes = lanes_json_dup_strings (task, "writes");

  if (self->tasks->len > 1)
    lanes_print ("%s  %s  %s", lane, _ (states[state_of (task)].word), shortened);
  else if (state_of (task) != LANES_TASK_DONE)
    lanes_print_note ("%s  %s  %s", lane, _ (states[state_of (task)].word), joined);
  else
    for (GStrv line = lines; *line != NULL; line++)
      lanes_print ("%s", *line);

  for (GStrv write = writes; *write != NULL; write++)
    lanes_print_note (_ ("  %s had sent %s"), lane, *write);
}

static void
report_task (const Follower *self, JsonObject *task)
{
  g_autoptr (JsonObject) event = new_event (self, "task", task);
  const char *lane = lanes_json_get_string (task, "lane", "");

  erase_status (self);
  if (self->invocation->json)
    lanes_print_json (event);
  else if (state_of (task) >= LANES_TASK_DONE &&
           (state_of (task) != LANES_TASK_STOPPED || json_object_has_member (task, "lane_id")))
    print_outcome (self, task);
  else if (lanes_json_get_boolean (task, "stuck", FALSE))
    lanes_print_note (_ ("%1$s seems stuck. Steer it with “lanes say %1$s TEXT”, or end it with "
                         "“lanes stop %1$s”."),
                      lane);
}

static void
on_task_changed (Follower *self, const char *json)
{
  g_autoptr (JsonObject) task = lanes_json_parse_object (json, -1, NULL);
  guint64 index = lanes_json_get_int (task, "number", 0) - 1;
  g_autoptr (JsonObject) last = NULL;

  if (index >= self->tasks->len)
    return;

  last = self->tasks->pdata[index];
  self->tasks->pdata[index] = json_object_ref (task);
  if (last == NULL || state_of (last) != state_of (task) ||
      lanes_json_get_boolean (last, "stuck", FALSE) !=
          lanes_json_get_boolean (task, "stuck", FALSE))
    report_task (self, task);
}

static gboolean
is_ours (const Follower *self, const char *lane_name)
{
  for (guint i = 0; i < self->tasks->len; i++)
    if (state_of (self->tasks->pdata[i]) < LANES_TASK_DONE &&
        g_str_equal (lanes_json_get_string (self->tasks->pdata[i], "lane", ""), lane_name))
      return TRUE;
  return FALSE;
}

static void
report_approval (const Follower *self, LanesBusApproval *approval)
{
  g_autoptr (JsonObject) event = new_event (self, "approval", NULL);
  gboolean is_help =
      lanes_enum_from_nick (LANES_TYPE_CLASS, lanes_bus_approval_get_action_class (approval),
                            LANES_CLASS_REQUEST) == LANES_CLASS_HELP;
  const char *id = lanes_bus_approval_get_id (approval);
  const char *lane = lanes_bus_approval_get_lane (approval);

  lanes_json_set_text (event, "id", id);
  lanes_json_set_text (event, "lane", lane);
  lanes_json_set_text (event, "class", lanes_bus_approval_get_action_class (approval));
  lanes_json_set_text (event, "summary", lanes_bus_approval_get_summary (approval));

  erase_status (self);
  if (self->invocation->json)
    lanes_print_json (event);
  else if (is_help)
    lanes_print_note (_ ("%1$s asks for help. Take it over in the window, or see “lanes approvals” "
                         "and use “lanes answer %2$s TEXT”."),
                      lane, id);
  else
    lanes_print_note (_ ("%1$s waits for you (“lanes approve %2$s” or “lanes deny %2$s”): %3$s"),
                      lane, id, lanes_bus_approval_get_summary (approval));
}

static void
report_approvals (const Follower *self)
{
  GListModel *approvals = lanes_client_get_approvals (self->invocation->client);

  for (guint i = 0; i < g_list_model_get_n_items (approvals); i++)
    {
      g_autoptr (LanesBusApproval) approval = g_list_model_get_item (approvals, i);

      if (is_ours (self, lanes_bus_approval_get_lane (approval)) &&
          g_hash_table_add (self->announced, lanes_bus_approval_dup_id (approval)))
        report_approval (self, approval);
    }
}

/* Says once why the lanes do not all start. */
static void
report_queue (const Follower *self)
{
  GListModel *lanes = lanes_client_get_lanes (self->invocation->client);

  for (guint i = 0; !self->invocation->json && i < g_list_model_get_n_items (lanes); i++)
    {
      g_autoptr (LanesBusLane) lane = g_list_model_get_item (lanes, i);
      const char *name = lanes_bus_lane_get_name (lane);

      if (!is_ours (self, name))
        continue;
      if (lanes_bus_lane_get_queue_position (lane) > 0 &&
          g_hash_table_add (self->announced, g_strdup ("the queue")))
        {
          erase_status (self);
          lanes_print_note (_ ("%s is queued. %s"), name, lanes_bus_lane_get_reason (lane));
        }
    }
}

static int
choose_exit_code (const Tally *tally)
{
  int code = EXIT_SUCCESS;

  for (guint state = 0; state < N_STATES; state++)
    if (tally->counts[state] > 0 && state != LANES_TASK_DONE)
      code = code == EXIT_SUCCESS ? states[state].exit_code : LANES_ERROR_FAILED;
  return code;
}

static void
report_end (const Follower *self, LanesFollowMode mode)
{
  g_autoptr (JsonObject) event = new_event (self, "end", NULL);
  const char *id = lanes_bus_run_get_id (self->run);
  Tally tally = tally_tasks (self);
  g_autofree char *text = describe_tally (&tally);

  for (int state = LANES_TASK_DONE; state < N_STATES; state++)
    json_object_set_int_member (event, lanes_enum_to_nick (LANES_TYPE_TASK_STATE, state),
                                tally.counts[state]);
  json_object_set_int_member (event, "input_tokens", tally.input_tokens);
  json_object_set_int_member (event, "output_tokens", tally.output_tokens);
  self->invocation->status = choose_exit_code (&tally);

  erase_status (self);
  if (self->invocation->json)
    {
      lanes_print_json (event);
      return;
    }

  lanes_print_note (_ ("Run %s: %s."), id, text);
  if (mode == LANES_FOLLOW_RUN &&
      tally.counts[LANES_TASK_DONE] + tally.with_writes < self->tasks->len)
    lanes_print_note (_ ("“lanes run --continue %s” runs the rest."), id);
  if (mode == LANES_FOLLOW_RUN && tally.with_writes > 0)
    lanes_print_note (
        _ ("A task that had sent a write is not run again by itself. Check what it did, then use "
           "“lanes run --continue %s --redo-uncertain” or “lanes retry LANE”."),
        id);
}

LANES_SUSPENDS static gboolean
follow (Follower *self, GError **error)
{
  g_auto (GStrv) records = NULL;

  lanes_bus_run_call_read_tasks (self->run, NULL, LANES_AWAIT);
  if (!lanes_bus_run_call_read_tasks_finish (self->run, &records, lanes_await (), error))
    return FALSE;

  /* A signal that has come meanwhile is at least as new. */
  for (guint i = 0; records[i] != NULL && i < self->tasks->len; i++)
    if (self->tasks->pdata[i] == NULL)
      on_task_changed (self, records[i]);

  while (lanes_bus_run_get_active (self->run))
    {
      report_approvals (self);
      report_queue (self);
      draw_status (self);
      if (!lanes_print_check (error) || !lanes_invocation_wait (self->invocation, error))
        return FALSE;
    }
  return TRUE;
}

static void
free_record (gpointer record)
{
  if (record != NULL)
    json_object_unref (record);
}

gboolean
lanes_follow_run (LanesInvocation *invocation,
                  LanesBusRun *run,
                  LanesFollowMode mode,
                  GError **error)
{
  g_autoptr (GHashTable) announced = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) tasks = g_ptr_array_new_with_free_func (free_record);
  Follower self = { invocation, run, tasks, announced,
                    !invocation->json && isatty (STDERR_FILENO) &&
                        g_strcmp0 (g_getenv ("TERM"), "dumb") != 0 };
  gulong handler =
      g_signal_connect_swapped (run, "task-changed", G_CALLBACK (on_task_changed), &self);
  g_autoptr (JsonObject) event = new_event (&self, "start", NULL);
  guint total = lanes_bus_run_get_total (run);
  const char *problem;
  gboolean ended;

  json_object_set_int_member (event, "tasks", total);
  if (invocation->json)
    lanes_print_json (event);
  else
    lanes_print_note (ngettext ("Run %s has %u task.", "Run %s has %u tasks.", total),
                      lanes_bus_run_get_id (run), total);

  g_ptr_array_set_size (tasks, (int) total);
  lanes_invocation_watch (invocation, run, "task-changed");
  lanes_invocation_watch (invocation, run, "notify::active");
  ended = follow (&self, error);
  if (!ended)
    {
      lanes_bus_run_call_stop (run, NULL, LANES_AWAIT);
      lanes_bus_run_call_stop_finish (run, lanes_await (), NULL);
    }
  g_signal_handler_disconnect (run, handler);
  report_end (&self, mode);

  problem = lanes_bus_run_get_problem (run);
  return ended && (problem == NULL || *problem == '\0' ||
                   lanes_fail (error, LANES_ERROR_FAILED, _ ("The results were not all saved: %s"),
                               problem));
}
