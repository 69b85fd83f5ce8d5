#include "config.h"

#include "lanes-cdp-door.h"

#include <glib/gi18n.h>

#include "lanes-cdp-filter.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-message.h"
#include "lanes-rate.h"
#include "lanes-recorder.h"
#include "lanes-stream.h"
#include "lanes-text.h"

#define MAX_CLIENTS 16
#define CLIENTS_KEY "lanes-cdp-clients"
#define MAX_WAITING_COMMANDS 10000
#define COMMAND_RATE ((LanesRate){ .burst = 20000, .per_second = 2000 })
#define MAX_REASON_BYTES 120
#define MAX_SHOWN_CHARS 200
#define READ_SIZE 65536
#define SERVER_ERROR (-32000)

G_DECLARE_FINAL_TYPE (LanesCdpClient, lanes_cdp_client, LANES, CDP_CLIENT, GObject)

struct _LanesCdpClient
{
  GObject parent_instance;
  SoupWebsocketConnection *socket;
  LanesLane *lane;
  GCancellable *ended;
  GCancellable *turn;
  GIOStream *channel;

  GQueue commands; /* GBytes */
  gsize waiting_size;
  LanesCondition changed;
  char *last_step; /* the summary that was last recorded */
};

typedef struct
{
  GBytes *bytes;
  JsonObject *object;
} Parsing;

G_DEFINE_FINAL_TYPE (LanesCdpClient, lanes_cdp_client, G_TYPE_OBJECT)

static int
count_client (LanesLane *lane, int change)
{
  int count = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (lane), CLIENTS_KEY)) + change;

  g_object_set_data (G_OBJECT (lane), CLIENTS_KEY, GINT_TO_POINTER (count));
  return count;
}

static void
lanes_cdp_client_finalize (GObject *object)
{
  LanesCdpClient *self = LANES_CDP_CLIENT (object);

  g_queue_clear_full (&self->commands, (GDestroyNotify) g_bytes_unref);
  g_free (self->last_step);
  g_clear_object (&self->channel);
  g_clear_object (&self->turn);
  g_object_unref (self->ended);
  g_object_unref (self->lane);
  g_object_unref (self->socket);
  G_OBJECT_CLASS (lanes_cdp_client_parent_class)->finalize (object);
}

static void
lanes_cdp_client_class_init (LanesCdpClientClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_cdp_client_finalize;
}

static void
lanes_cdp_client_init (LanesCdpClient *self)
{
  self->ended = g_cancellable_new ();
}

static void
hang_up (LanesCdpClient *self)
{
  g_cancellable_cancel (self->ended);
}

static void
on_message (LanesCdpClient *self, int type, GBytes *message)
{
  self->waiting_size += g_bytes_get_size (message);
  if (self->waiting_size > LANES_MESSAGE_MAX_CDP_SIZE ||
      self->commands.length == MAX_WAITING_COMMANDS)
    hang_up (self);
  else
    g_queue_push_tail (&self->commands, g_bytes_ref (message));
  lanes_condition_broadcast (&self->changed);
}

static gboolean
on_writable (GObject *stream, gpointer fiber)
{
  lanes_fiber_wake (fiber);
  return G_SOURCE_REMOVE;
}

/* libsoup queues without limit. This source is dispatched only when libsoup's own, which has the
 * higher priority, has nothing left to write. */
LANES_SUSPENDS static void
wait_until_sent (LanesCdpClient *self)
{
  GOutputStream *output =
      g_io_stream_get_output_stream (soup_websocket_connection_get_io_stream (self->socket));
  g_autoptr (GSource) source = NULL;

  if (g_output_stream_is_closed (output) ||
      g_pollable_output_stream_is_writable (G_POLLABLE_OUTPUT_STREAM (output)))
    return;

  source = g_pollable_output_stream_create_source (G_POLLABLE_OUTPUT_STREAM (output), self->turn);
  g_source_set_priority (source, G_PRIORITY_DEFAULT + 1);
  g_source_set_callback (source, G_SOURCE_FUNC (on_writable), lanes_fiber_self (), NULL);
  g_source_attach (source, NULL);
  lanes_fiber_suspend ();
}

LANES_SUSPENDS static gboolean
send_text (LanesCdpClient *self, const char *text)
{
  if (g_cancellable_is_cancelled (self->turn) ||
      soup_websocket_connection_get_state (self->socket) != SOUP_WEBSOCKET_STATE_OPEN)
    return FALSE;

  soup_websocket_connection_send_text (self->socket, text);
  wait_until_sent (self);
  return TRUE;
}

LANES_SUSPENDS static void
pass_messages_out (LanesCdpClient *self)
{
  g_autoptr (GInputStream) input =
      g_buffered_input_stream_new_sized (g_io_stream_get_input_stream (self->channel), READ_SIZE);

  for (;;)
    {
      g_autoptr (GString) line = lanes_stream_read_line (
          G_BUFFERED_INPUT_STREAM (input), LANES_MESSAGE_MAX_CDP_SIZE, self->turn, NULL);

      if (!line || !g_utf8_validate_len (line->str, line->len, NULL) ||
          !send_text (self, line->str))
        break;
    }
  hang_up (self);
}

/* @refusal is NULL for success. */
LANES_SUSPENDS static void
answer (LanesCdpClient *self, JsonObject *command, const char *refusal)
{
  g_autoptr (JsonObject) reply = json_object_new ();
  JsonObject *body = lanes_json_add_object (reply, refusal ? "error" : "result");
  g_autofree char *text = NULL;

  json_object_set_int_member (reply, "id", lanes_json_get_int (command, "id", 0));
  lanes_json_set_text (reply, "sessionId", lanes_json_get_string (command, "sessionId", NULL));
  lanes_json_set_text (body, "message", refusal);
  if (refusal)
    json_object_set_int_member (body, "code", SERVER_ERROR);

  text = lanes_json_print_object (reply);
  send_text (self, text);
}

LANES_SUSPENDS static gboolean
record (LanesCdpClient *self, const char *summary, GError **error)
{
  g_autoptr (JsonObject) details = json_object_new ();
  g_autoptr (LanesEvent) action = NULL;
  LanesRecorder *recorder = lanes_recorder_for_lane (self->lane);

  /* Clients send scripts by the dozen for one step of theirs. */
  if (g_strcmp0 (summary, self->last_step) == 0)
    return TRUE;
  g_free (self->last_step);
  self->last_step = g_strdup (summary);

  json_object_set_string_member (details, "tool", "cdp");
  lanes_lane_set_label (self->lane, LANES_LABEL_ACTIVITY, summary);
  action = lanes_journal_write_event (lanes_lane_get_journal (self->lane), LANES_EVENT_ACTION,
                                      summary, details, error);
  if (action == NULL)
    return FALSE;
  lanes_recorder_note_screen_use (recorder);
  lanes_recorder_finish_action (recorder, action, NULL);
  return TRUE;
}

static gboolean
only_looks (const char *method)
{
  return strstr (method, ".get") != NULL || g_str_has_suffix (method, ".enable") ||
         g_str_has_suffix (method, ".disable") || g_str_has_prefix (method, "Runtime.release");
}

/* NULL for a command that changes nothing in a page. */
static char *
describe (const char *method, JsonObject *params)
{
  g_autofree char *url =
      lanes_text_line (lanes_json_get_string (params, "url", NULL), MAX_SHOWN_CHARS);

  if (g_str_equal (method, "Page.navigate") || g_str_equal (method, "Target.createTarget"))
    return g_strdup_printf (_ ("Opened %s over DevTools"), url);
  if (g_str_equal (method, "Input.dispatchMouseEvent") &&
      g_str_equal (lanes_json_get_string (params, "type", ""), "mousePressed"))
    return g_strdup (_ ("Clicked over DevTools"));
  return only_looks (method) ? NULL : g_strdup_printf (_ ("Sent %.80s over DevTools"), method);
}

/* The browser gets what was judged, not the client's own bytes. */
LANES_SUSPENDS static gboolean
forward (LanesCdpClient *self,
         JsonObject *command,
         const char *method,
         JsonObject *params,
         GError **error)
{
  g_autofree char *summary = describe (method, params);
  g_autofree char *text = lanes_json_print_object (command);
  g_autofree char *line = g_strconcat (text, "\n", NULL);
  g_autoptr (GCancellable) unpaused = NULL;

  return (!summary || record (self, summary, error)) &&
         (unpaused = lanes_lane_wait_for_turn (self->lane, self->turn, error)) &&
         lanes_stream_write (g_io_stream_get_output_stream (self->channel), line, strlen (line),
                             self->turn, error);
}

static gboolean
parse (gpointer data, GError **error)
{
  Parsing *parsing = data;

  parsing->object = lanes_json_parse_object (g_bytes_get_data (parsing->bytes, NULL) ?: "",
                                             (gssize) g_bytes_get_size (parsing->bytes), error);
  return parsing->object != NULL;
}

LANES_SUSPENDS static gboolean
handle (LanesCdpClient *self, GBytes *bytes, GError **error)
{
  Parsing parsing = { bytes };
  g_autoptr (JsonObject) command =
      lanes_await_thread (parse, &parsing, error) ? parsing.object : NULL;
  const char *method = lanes_json_get_string (command, "method", "");
  JsonObject *params = lanes_json_get_object (command, "params");
  LanesCdpVerdict verdict = lanes_cdp_filter (method, params);
  g_autofree char *shown = NULL;
  g_autofree char *refusal = NULL;

  if (!command)
    return FALSE;
  if (verdict == LANES_CDP_FORWARD)
    return forward (self, command, method, params, error);

  if (verdict == LANES_CDP_REFUSE)
    {
      shown = lanes_text_line (method, MAX_SHOWN_CHARS);
      refusal = g_strdup_printf (
          _ ("Lanes refused %s: a DevTools client may reach web pages only."), shown);
      lanes_journal_note (lanes_lane_get_journal (self->lane), LANES_EVENT_RESULT, refusal, NULL);
    }
  answer (self, command, refusal);
  return verdict != LANES_CDP_HANG_UP;
}

LANES_SUSPENDS static gboolean
connect_to_browser (LanesCdpClient *self, GError **error)
{
  g_autoptr (LanesLink) link = NULL;
  guint takeovers = lanes_lane_get_status (self->lane)->takeovers;

  if (lanes_lane_get_status (self->lane)->state.control == LANES_CONTROL_HUMAN ||
      !(self->turn = lanes_lane_wait_for_turn (self->lane, self->ended, error)) ||
      lanes_lane_get_status (self->lane)->takeovers != takeovers)
    return FALSE;

  lanes_lane_mark_agent_ran_code (self->lane);
  return record (self, _ ("Connected over DevTools"), error) &&
         (link = lanes_lane_dup_link (self->lane, self->turn, error)) &&
         (self->channel = lanes_link_open_channel (link, "cdp", NULL, NULL, self->turn, error));
}

LANES_SUSPENDS static void
pass_commands_in (LanesCdpClient *self, GError **error)
{
  for (LanesRate rate = COMMAND_RATE; lanes_rate_pace (&rate, 1, self->turn);)
    {
      g_autoptr (GBytes) bytes = g_queue_pop_head (&self->commands);

      self->waiting_size -= bytes ? g_bytes_get_size (bytes) : 0;
      if (bytes ? !handle (self, bytes, error)
                : !lanes_condition_wait (&self->changed, self->turn, error))
        return;
    }
}

LANES_SUSPENDS static void
serve (LanesCdpClient *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *reason = NULL;

  if (count_client (self->lane, 1) > MAX_CLIENTS)
    lanes_fail (&error, LANES_ERROR_FAILED, _ ("A lane takes at most %d DevTools clients."),
                MAX_CLIENTS);
  else if (connect_to_browser (self, &error))
    {
      lanes_fiber_spawn_for (self, pass_messages_out);
      pass_commands_in (self, &error);
    }
  count_client (self->lane, -1);

  if (lanes_lane_get_status (self->lane)->state.control == LANES_CONTROL_HUMAN)
    reason = g_strdup (_ ("A person has taken the lane over."));
  else
    reason = g_strdup (error && !lanes_error_is_cancelled (error) ? error->message : "");
  while (strlen (reason) > MAX_REASON_BYTES)
    *g_utf8_prev_char (reason + strlen (reason)) = '\0';

  hang_up (self);
  if (soup_websocket_connection_get_state (self->socket) == SOUP_WEBSOCKET_STATE_OPEN)
    soup_websocket_connection_close (self->socket, SOUP_WEBSOCKET_CLOSE_NORMAL, reason);
}

void
lanes_cdp_door_serve (SoupWebsocketConnection *socket, LanesLane *lane)
{
  g_autoptr (LanesCdpClient) self = g_object_new (lanes_cdp_client_get_type (), NULL);

  self->socket = g_object_ref (socket);
  self->lane = g_object_ref (lane);
  soup_websocket_connection_set_max_incoming_payload_size (socket, LANES_MESSAGE_MAX_CDP_SIZE);
  g_signal_connect_object (socket, "message", G_CALLBACK (on_message), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (socket, "closed", G_CALLBACK (hang_up), self, G_CONNECT_SWAPPED);

  /* libsoup 3.8 has a second, much lower limit. */
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (socket), "max-total-message-size"))
    g_object_set (socket, "max-total-message-size", (guint64) LANES_MESSAGE_MAX_CDP_SIZE, NULL);

  lanes_fiber_spawn_for (self, serve);
}
