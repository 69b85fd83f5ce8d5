#include "config.h"

#include "lanes-task.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-repeats.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

#define MAX_REPORT_CHARS 4000

struct _LanesTask
{
  GObject parent_instance;
  const LanesRunPlan *plan;
  guint index;
  LanesTaskStatus status;
  LanesResultRow *row; /* made when it is asked for */

  LanesLane *lane;
  LanesSession *session;
  GCancellable *cancellable;
  guint time_limit_source;
  GError *limit;
  LanesRepeats repeats;
  char *messages;
  LanesTrail *trail;
};

G_DEFINE_FINAL_TYPE (LanesTask, lanes_task, G_TYPE_OBJECT)

static guint changed_signal;

static void
clear_status (LanesTask *self)
{
  g_free (self->status.lane_id);
  g_free (self->status.answer);
  g_strfreev (self->status.writes);
  g_strfreev (self->status.downloads);
  self->status = (LanesTaskStatus){ .lane_name = self->status.lane_name };
  self->repeats = (LanesRepeats){ 0 };
  g_clear_error (&self->limit);
  g_clear_pointer (&self->messages, g_free);
  g_clear_pointer (&self->row, lanes_result_row_unref);
}

static void
lanes_task_finalize (GObject *object)
{
  LanesTask *self = LANES_TASK (object);

  clear_status (self);
  g_free (self->status.lane_name);
  g_clear_object (&self->lane);
  g_clear_pointer (&self->trail, lanes_trail_free);
  g_clear_object (&self->cancellable);
  G_OBJECT_CLASS (lanes_task_parent_class)->finalize (object);
}

static void
lanes_task_class_init (LanesTaskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_task_finalize;
  changed_signal = g_signal_new ("changed", LANES_TYPE_TASK, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
lanes_task_init (LanesTask *self)
{
  self->status.state = LANES_TASK_STOPPED;
}

static void
changed (LanesTask *self)
{
  g_clear_pointer (&self->row, lanes_result_row_unref);
  g_signal_emit (self, changed_signal, 0);
}

LanesTask *
lanes_task_new (const LanesRunPlan *plan, guint index, const char *lane_name)
{
  LanesTask *self = g_object_new (LANES_TYPE_TASK, NULL);

  self->plan = plan;
  self->index = index;
  self->status.lane_name = g_strdup (lane_name);
  return self;
}

guint
lanes_task_get_number (LanesTask *self)
{
  return self->index + 1;
}

const LanesRunPlan *
lanes_task_get_plan (LanesTask *self)
{
  return self->plan;
}

const LanesPlannedTask *
lanes_task_get_planned (LanesTask *self)
{
  return self->plan->tasks->pdata[self->index];
}

const LanesTaskStatus *
lanes_task_get_status (LanesTask *self)
{
  return &self->status;
}

gboolean
lanes_task_has_ended (LanesTask *self)
{
  return self->status.state >= LANES_TASK_DONE;
}

LanesLane *
lanes_task_get_lane (LanesTask *self)
{
  return self->lane;
}

GCancellable *
lanes_task_get_cancellable (LanesTask *self)
{
  return self->cancellable;
}

JsonObject *
lanes_task_dup_record (LanesTask *self)
{
  const LanesTaskStatus *status = &self->status;
  JsonObject *record = json_object_new ();

  json_object_set_int_member (record, "number", lanes_task_get_number (self));
  lanes_json_set_text (record, "task", lanes_task_get_planned (self)->text);
  lanes_json_set_text (record, "lane", status->lane_name);
  lanes_json_set_text (record, "lane_id", status->lane_id);
  lanes_json_set_text (record, "outcome",
                       lanes_enum_to_nick (LANES_TYPE_TASK_STATE, status->state));
  lanes_json_set_text (record, "answer", status->answer != NULL ? status->answer : "");
  json_object_set_int_member (record, "steps", status->steps);
  json_object_set_int_member (record, "input_tokens", (gint64) status->usage.input);
  json_object_set_int_member (record, "cached_tokens", (gint64) status->usage.cached);
  json_object_set_int_member (record, "output_tokens", (gint64) status->usage.output);
  json_object_set_boolean_member (record, "stuck", status->stuck);
  lanes_json_set_strings (record, "writes", (const char *const *) status->writes);
  lanes_json_set_strings (record, "downloads", (const char *const *) status->downloads);
  return record;
}

LanesResultRow *
lanes_task_get_row (LanesTask *self)
{
  if (self->row == NULL)
    {
      g_autoptr (JsonObject) record = lanes_task_dup_record (self);

      self->row = lanes_result_row_new (self->plan, lanes_task_get_planned (self), record);
    }
  return self->row;
}

void
lanes_task_restore (LanesTask *self, JsonObject *record)
{
  LanesTaskStatus *status = &self->status;

  clear_status (self);
  status->state = lanes_enum_from_nick (
      LANES_TYPE_TASK_STATE, lanes_json_get_string (record, "outcome", ""), LANES_TASK_UNCERTAIN);
  status->lane_id = g_strdup (lanes_json_get_string (record, "lane_id", NULL));
  status->answer = g_strdup (lanes_json_get_string (record, "answer", NULL));
  status->steps = lanes_json_get_int (record, "steps", 0);
  status->usage.input = lanes_json_get_int (record, "input_tokens", 0);
  status->usage.cached = lanes_json_get_int (record, "cached_tokens", 0);
  status->usage.output = lanes_json_get_int (record, "output_tokens", 0);
  status->writes = lanes_json_dup_strings (record, "writes");
  status->downloads = lanes_json_dup_strings (record, "downloads");
}

void
lanes_task_enqueue (LanesTask *self)
{
  GStrv writes = g_steal_pointer (&self->status.writes);

  clear_status (self);
  self->status.writes = writes;
  g_clear_object (&self->cancellable);
  self->cancellable = g_cancellable_new ();
  self->status.state = LANES_TASK_QUEUED;
  changed (self);
}

static void
on_lane_changed (LanesTask *self)
{
  if (lanes_lane_is_over (self->lane))
    lanes_task_interrupt (self);
}

static void
on_lane_called (LanesTask *self, const char *tool, JsonObject *arguments, const LanesResult *result)
{
  g_autofree char *printed =
      arguments != NULL ? lanes_json_print_object (arguments) : g_strdup ("");
  g_autofree char *text = lanes_result_dup_text (result);
  gboolean stuck;

  /* In the middle of a series of actions the agent does not look. */
  if (!lanes_json_get_boolean (arguments, "screenshot", TRUE))
    return;

  stuck = lanes_repeats_note (&self->repeats, g_str_hash (tool) ^ g_str_hash (printed),
                              result->picture != NULL ? g_bytes_hash (result->picture)
                                                      : g_str_hash (text));
  if (stuck == self->status.stuck)
    return;

  if (stuck)
    {
      lanes_journal_note (
          lanes_lane_get_journal (self->lane), LANES_EVENT_NOTICE,
          _ ("The agent seems stuck: it repeats itself, and the screen does not change."), NULL);
      lanes_lane_tell_agent (self->lane, "You have done this several times and nothing changed. "
                                         "Try another way, or use ask_human.");
    }
  self->status.stuck = stuck;
  changed (self);
}

void
lanes_task_set_lane (LanesTask *self, LanesLane *lane)
{
  g_set_object (&self->lane, lane);
  self->session = lanes_session_new (lane);
  self->status.lane_id = g_strdup (lanes_lane_get_id (lane));
  g_signal_connect_swapped (lane, "changed", G_CALLBACK (on_lane_changed), self);
  g_signal_connect_swapped (lane, "called", G_CALLBACK (on_lane_called), self);
  lanes_lane_set_label (lane, LANES_LABEL_TASK, lanes_task_get_planned (self)->text);
  changed (self);
}

static gboolean
on_time_limit (gpointer data)
{
  LanesTask *self = data;

  self->time_limit_source = 0;
  if (!g_cancellable_is_cancelled (self->cancellable))
    lanes_fail (&self->limit, LANES_ERROR_TIMED_OUT,
                _ ("The task was not done after %u s. Raise --max-time to give it longer."),
                self->plan->max_seconds);
  lanes_task_interrupt (self);
  return G_SOURCE_REMOVE;
}

void
lanes_task_begin (LanesTask *self)
{
  const LanesPast *past = lanes_task_get_past (self);

  if (past != NULL)
    {
      self->status.steps = past->steps;
      self->status.usage = past->usage;
    }
  if (self->plan->max_seconds > 0)
    self->time_limit_source = g_timeout_add_seconds (self->plan->max_seconds, on_time_limit, self);
  self->status.state = LANES_TASK_RUNNING;
  changed (self);
}

void
lanes_task_end (LanesTask *self,
                LanesTaskState state,
                const char *answer,
                GStrv writes,
                GStrv downloads)
{
  LanesTaskStatus *status = &self->status;

  g_clear_handle_id (&self->time_limit_source, g_source_remove);
  g_free (status->answer);
  g_strfreev (status->writes);
  g_strfreev (status->downloads);
  status->state = state;
  status->answer = lanes_text_block (answer, LANES_MAX_ANSWER_CHARS);
  status->writes = g_strdupv (writes);
  status->downloads = g_strdupv (downloads);
  status->stuck = FALSE;

  if (self->session != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->lane, self);
      lanes_session_close (self->session);
      g_clear_object (&self->session);
    }
  changed (self);
}

void
lanes_task_set_old_lane (LanesTask *self, LanesLane *lane)
{
  g_set_object (&self->lane, lane);
}

void
lanes_task_set_trail (LanesTask *self, LanesTrail *trail)
{
  g_clear_pointer (&self->trail, lanes_trail_free);
  self->trail = trail;
}

LanesTrail *
lanes_task_get_trail (LanesTask *self)
{
  return self->trail;
}

LanesPast *
lanes_task_get_past (LanesTask *self)
{
  return self->trail != NULL ? lanes_trail_get_past (self->trail) : NULL;
}

void
lanes_task_interrupt (LanesTask *self)
{
  g_cancellable_cancel (self->cancellable);
}

gboolean
lanes_task_hit_limit (LanesTask *self, GError **error)
{
  if (self->limit != NULL)
    g_propagate_error (error, g_error_copy (self->limit));
  return self->limit != NULL;
}

LanesResult *
lanes_task_call (LanesTask *self, const char *tool, JsonObject *arguments)
{
  g_autoptr (GError) error = NULL;
  LanesResult *result;

  if (self->trail != NULL &&
      !lanes_trail_begin_call (self->trail, tool, arguments, self->status.steps,
                               &self->status.usage, &error))
    return lanes_result_new_for_error (error);
  result = lanes_session_call (self->session, tool, arguments, self->cancellable);
  if (self->trail != NULL)
    lanes_trail_end_call (self->trail, tool, result);
  return result;
}

gboolean
lanes_task_count_step (LanesTask *self, guint default_limit, GError **error)
{
  guint max_steps = self->plan->max_steps > 0 ? self->plan->max_steps : default_limit;
  guint64 tokens = self->status.usage.input + self->status.usage.output;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;

  if (self->status.steps >= max_steps)
    lanes_fail (&self->limit, LANES_ERROR_FAILED,
                _ ("The task was not done after step %u. Raise --max-steps to give it more."),
                max_steps);
  else if (self->plan->max_tokens > 0 && tokens >= self->plan->max_tokens)
    lanes_fail (&self->limit, LANES_ERROR_FAILED,
                _ ("The task was not done after %lu tokens. Raise --max-tokens to give it more."),
                (gulong) tokens);

  if (lanes_task_hit_limit (self, error))
    {
      lanes_task_interrupt (self);
      return FALSE;
    }
  self->status.steps++;
  changed (self);
  return TRUE;
}

void
lanes_task_count_tokens (LanesTask *self, const LanesUsage *usage)
{
  self->status.usage.input += usage->input;
  self->status.usage.cached += usage->cached;
  self->status.usage.output += usage->output;
  changed (self);
}

void
lanes_task_report (LanesTask *self, const char *words)
{
  g_autofree char *text = lanes_text_block (words, MAX_REPORT_CHARS);
  g_autoptr (JsonObject) details = json_object_new ();

  lanes_json_set_text (details, "from", "agent");
  lanes_journal_note (lanes_lane_get_journal (self->lane), LANES_EVENT_MESSAGE, text, details);
  lanes_lane_set_label (self->lane, LANES_LABEL_ACTIVITY, text);
  if (self->trail != NULL)
    lanes_trail_quote (self->trail, FALSE, text);
}

void
lanes_task_post_message (LanesTask *self, const char *text)
{
  g_autofree char *earlier = self->messages;

  self->messages = earlier != NULL ? g_strjoin ("\n", earlier, text, NULL) : g_strdup (text);
  if (self->trail != NULL)
    lanes_trail_quote (self->trail, TRUE, text);
}

gboolean
lanes_task_has_messages (LanesTask *self)
{
  return self->messages != NULL;
}

char *
lanes_task_take_messages (LanesTask *self)
{
  return g_steal_pointer (&self->messages);
}
