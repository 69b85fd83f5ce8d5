/* Commands in the lane. After the reply to "run", the host may send {"stop": true}; the guest sends
 * the result; and the host's {"received": true} lets the guest forget it. */
#include "config.h"

#include "lanes-link.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-message.h"
#include "lanes-token.h"

#include <glib/gi18n.h>

/* Above what an honest guest sends. */
#define MAX_OUTPUT_BYTES (256 * 1024)

/* How long a stopped command may take to give its result. */
#define STOP_GRACE_MS 30000

typedef struct
{
  GIOStream *channel;
  GCancellable *stop;
  GCancellable *waiting;
} Stopper;

void
lanes_command_result_free (LanesCommandResult *self)
{
  g_free (self->out);
  g_free (self->err);
  g_free (self);
}

LANES_SUSPENDS static void
send_flag (GIOStream *channel, const char *name, GCancellable *cancellable)
{
  g_autoptr (JsonObject) message = json_object_new ();

  json_object_set_boolean_member (message, name, TRUE);
  lanes_message_write (channel, message, cancellable, NULL);
}

static void
stopper_free (gpointer data)
{
  Stopper *stopper = data;

  g_object_unref (stopper->channel);
  g_object_unref (stopper->stop);
  g_object_unref (stopper->waiting);
  g_free (stopper);
}

LANES_SUSPENDS static void
forward_stop (gpointer data)
{
  Stopper *stopper = data;
  g_autoptr (GCancellable) either = lanes_deadline_new (stopper->waiting, LANES_NO_TIME_LIMIT);
  LanesCondition never = { 0 };

  lanes_deadline_follow (either, stopper->stop);
  lanes_condition_wait (&never, either, NULL);
  if (g_cancellable_is_cancelled (stopper->waiting))
    return;

  send_flag (stopper->channel, "stop", stopper->waiting);
  lanes_sleep (STOP_GRACE_MS, stopper->waiting, NULL);
  g_cancellable_cancel (stopper->waiting);
}

static char *
take_output (JsonObject *message, const char *name, gboolean *truncated)
{
  const char *text = lanes_json_get_string (message, name, "");
  gsize length = strlen (text);

  *truncated |= length > MAX_OUTPUT_BYTES;
  return g_utf8_make_valid (text, MIN (length, MAX_OUTPUT_BYTES));
}

static LanesCommandResult *
result_new (JsonObject *message)
{
  LanesCommandResult *result = g_new0 (LanesCommandResult, 1);
  gint64 exit_code = lanes_json_get_int (message, "exit_code", 255);

  result->exit_code = CLAMP (exit_code, 0, 255);
  result->stopped = lanes_json_get_boolean (message, "stopped", FALSE);
  result->truncated = lanes_json_get_boolean (message, "truncated", FALSE);
  result->out = take_output (message, "stdout", &result->truncated);
  result->err = take_output (message, "stderr", &result->truncated);
  return result;
}

LanesCommandResult *
lanes_link_run_with_id (LanesLink *self,
                        const char *id,
                        const char *command,
                        gboolean background,
                        GCancellable *stop,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GCancellable) waiting = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) message = NULL;
  g_autoptr (GIOStream) channel = NULL;

  lanes_json_set_text (arguments, "id", id);
  lanes_json_set_text (arguments, "command", command);
  json_object_set_boolean_member (arguments, "background", background);
  if (!(channel = lanes_link_open_channel (self, "run", arguments, NULL, cancellable, error)))
    return NULL;

  if (stop)
    {
      Stopper stopper = { g_object_ref (channel), g_object_ref (stop), g_object_ref (waiting) };

      lanes_fiber_spawn (forward_stop, g_memdup2 (&stopper, sizeof stopper), stopper_free);
    }

  message = lanes_message_read (channel, waiting, error);
  if (!message && g_cancellable_is_cancelled (waiting) && !g_cancellable_is_cancelled (cancellable))
    {
      g_clear_error (error);
      lanes_fail (error, LANES_ERROR_TIMED_OUT,
                  _ ("The command was told to stop, but the lane does not answer."));
    }
  g_cancellable_cancel (waiting);
  if (!message)
    return NULL;

  send_flag (channel, "received", cancellable);
  return result_new (message);
}

LanesCommandResult *
lanes_link_run (LanesLink *self,
                const char *command,
                gboolean background,
                GCancellable *stop,
                GCancellable *cancellable,
                GError **error)
{
  g_autofree char *id = lanes_token_new (8);

  return lanes_link_run_with_id (self, id, command, background, stop, cancellable, error);
}
