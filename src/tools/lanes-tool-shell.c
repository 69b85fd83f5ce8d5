#include "config.h"

#include "lanes-tool.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-text.h"

#define DEFAULT_SECONDS 120

#define TRANSCRIPT_LINES 30
#define TRANSCRIPT_COLUMNS 120

/* How long the guest has to end a command that is out of time. */
#define STOP_PATIENCE_MS 30000

static const LanesParameter parameters[] = {
  { "command", LANES_VALUE_TEXT, LANES_REQUIRED, "A shell command. It starts in the home folder.",
    .max = 120000 },
  { "timeout", LANES_VALUE_NUMBER, LANES_OPTIONAL,
    "Seconds after which it is stopped. Default " G_STRINGIFY (DEFAULT_SECONDS) ".", 0, 86400 },
  { "background", LANES_VALUE_FLAG, LANES_OPTIONAL,
    "Return at once and leave it running, as for a server." },
  { NULL },
};

/* A command's time limit. It stands still while the lane is paused or a request is held. */
typedef struct
{
  LanesLane *lane;
  gint64 left;            /* microseconds */
  GCancellable *finished; /* by the command */
  GCancellable *stop;
  GCancellable *give_up;
} Clock;

static void
clock_free (Clock *self)
{
  g_object_unref (self->lane);
  g_object_unref (self->finished);
  g_object_unref (self->stop);
  g_object_unref (self->give_up);
  g_free (self);
}

static LANES_SUSPENDS void
run_clock (gpointer data)
{
  Clock *self = data;

  while (self->left > 0)
    {
      gboolean runs = lanes_lane_get_status (self->lane)->state.control == LANES_CONTROL_AGENT &&
                      !lanes_lane_get_status (self->lane)->disconnected &&
                      lanes_gate_count_held (lanes_lane_get_gate (self->lane)) == 0;
      g_autoptr (GCancellable) deadline =
          lanes_deadline_new (self->finished, runs ? self->left / 1000 + 1 : LANES_NO_TIME_LIMIT);
      gint64 start = g_get_monotonic_time ();

      if (!lanes_lane_wait_for_change (self->lane, deadline, NULL) &&
          !lanes_deadline_has_expired (deadline))
        return;
      if (runs)
        self->left -= g_get_monotonic_time () - start;
    }

  g_cancellable_cancel (self->stop);
  if (lanes_sleep (STOP_PATIENCE_MS, self->finished, NULL))
    g_cancellable_cancel (self->give_up);
}

static const char *
get_command (LanesCall *call)
{
  return json_object_get_string_member (call->arguments, "command");
}

static LANES_SUSPENDS gboolean
gate (LanesCall *call, GError **error)
{
  return lanes_gate_check_command (lanes_lane_get_gate (call->lane), get_command (call),
                                   call->cancellable, error);
}

static char *
describe (LanesCall *call)
{
  g_autofree char *shown = lanes_text_line (get_command (call), 120);

  return g_strdup_printf (_ ("Ran “%s”"), shown);
}

static char *
print_outcome (const LanesCommandResult *outcome)
{
  g_autoptr (JsonObject) object = json_object_new ();

  json_object_set_int_member (object, "exit_code", outcome->exit_code);
  lanes_json_set_text (object, "stdout", outcome->out);
  lanes_json_set_text (object, "stderr", outcome->err);
  if (outcome->truncated)
    json_object_set_boolean_member (object, "truncated", TRUE);
  if (outcome->stopped)
    json_object_set_boolean_member (object, "timed_out", TRUE);
  return lanes_json_print_object (object);
}

/* A lane with no screen shows the person the end of its transcript instead. */
static void
add_to_transcript (LanesLane *lane, const char *prompt, const char *text)
{
  g_autofree char *whole =
      g_strconcat (lanes_lane_get_status (lane)->transcript ?: "", prompt, text, NULL);
  g_auto (GStrv) lines = g_strsplit (g_strchomp (whole), "\n", -1);
  g_autoptr (GString) end = g_string_new (NULL);
  guint n_lines = g_strv_length (lines);

  if (lanes_lane_has_display (lane))
    return;

  for (guint i = n_lines - MIN (n_lines, TRANSCRIPT_LINES); i < n_lines; i++)
    {
      g_autofree char *line = lanes_text_block (lines[i], TRANSCRIPT_COLUMNS);

      g_string_append_printf (end, "%s\n", line);
    }
  lanes_lane_set_label (lane, LANES_LABEL_TRANSCRIPT, end->str);
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  double seconds = lanes_json_get_double (call->arguments, "timeout", 0);
  g_autoptr (GCancellable) finished = g_cancellable_new ();
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (GCancellable) give_up = lanes_deadline_new (call->cancellable, LANES_NO_TIME_LIMIT);
  g_autoptr (LanesCommandResult) outcome = NULL;
  Clock clock = { g_object_ref (call->lane),
                  (gint64) ((seconds > 0 ? seconds : DEFAULT_SECONDS) * G_USEC_PER_SEC),
                  g_object_ref (finished), g_object_ref (stop), g_object_ref (give_up) };

  lanes_lane_mark_agent_ran_code (call->lane);
  add_to_transcript (call->lane, "$ ", get_command (call));
  lanes_fiber_spawn (run_clock, g_memdup2 (&clock, sizeof clock), (GDestroyNotify) clock_free);
  outcome = lanes_link_run (call->link, get_command (call),
                            lanes_json_get_boolean (call->arguments, "background", FALSE), stop,
                            give_up, error);
  g_cancellable_cancel (finished);

  if (outcome != NULL)
    {
      g_ptr_array_add (call->result->texts, print_outcome (outcome));
      add_to_transcript (call->lane, "", outcome->out);
      add_to_transcript (call->lane, "", outcome->err);
    }
  if (outcome != NULL ? !outcome->stopped : !g_cancellable_is_cancelled (stop))
    return outcome != NULL;

  g_clear_error (error);
  return lanes_fail (error, LANES_ERROR_TIMED_OUT,
                     _ ("The command ran out of time and was stopped. Give it a longer timeout, or "
                        "run it in the background."));
}

const LanesTool lanes_tool_shell = {
  .name = "shell",
  .description = "Run a command in the lane, as its ordinary user. The result is JSON with "
                 "exit_code, stdout and stderr.",
  .parameters = parameters,
  .risk = LANES_RISK_WRITES,
  .needs = LANES_NEEDS_GUEST,
  .gate = gate,
  .describe = describe,
  .act = act,
};
