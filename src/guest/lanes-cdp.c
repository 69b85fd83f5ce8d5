/* The request "cdp": one client's share of the browser's DevTools pipe, a message to a line.
 *
 * The client gets a browser session of its own, which it takes for the root, and may use only the
 * sessions that come from it. The host has already decided which commands may pass.
 */
#include "lanes-request.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-stream.h"

#define SESSION_NOT_FOUND (-32001)
#define MAX_UNSENT (4 * (gsize) LANES_MESSAGE_MAX_CDP_SIZE)

typedef struct
{
  LanesDevtools *devtools;
  GIOStream *channel;
  const char *root;
  GCancellable *ended;
  GString *unsent;
  LanesCondition changed;
  gboolean writer_done;
} Client;

static void
queue_line (Client *self, const char *text, gsize length, const char *ending)
{
  g_string_append (g_string_append_len (self->unsent, text, (gssize) length), ending);
  lanes_condition_broadcast (&self->changed);
  if (self->unsent->len > MAX_UNSENT)
    g_cancellable_cancel (self->ended);
}

static void
on_message (const char *session, const char *text, gsize length_before_session, gpointer data)
{
  Client *self = data;

  if (g_str_has_prefix (text, "{\"method\":\"Target."))
    {
      g_autoptr (JsonObject) event = lanes_json_parse_object (text, -1, NULL);
      const char *method = lanes_json_get_string (event, "method", "");
      const char *child =
          lanes_json_get_string (lanes_json_get_object (event, "params"), "sessionId", "");

      if (g_str_equal (method, "Target.attachedToTarget"))
        lanes_devtools_lend (self->devtools, child, on_message, self);
      else if (g_str_equal (method, "Target.detachedFromTarget"))
        lanes_devtools_take_back (self->devtools, child, self);
    }

  if (g_str_equal (session, self->root))
    queue_line (self, text, length_before_session, "}\n");
  else
    queue_line (self, text, strlen (text), "\n");
}

LANES_SUSPENDS static void
write_lines (gpointer data)
{
  Client *self = data;

  while (!g_cancellable_is_cancelled (self->ended))
    if (self->unsent->len == 0)
      lanes_condition_wait (&self->changed, self->ended, NULL);
    else
      {
        g_autoptr (GString) lines = self->unsent;

        self->unsent = g_string_new (NULL);
        lanes_stream_write (g_io_stream_get_output_stream (self->channel), lines->str, lines->len,
                            self->ended, NULL);
      }

  self->writer_done = TRUE;
  lanes_condition_broadcast (&self->changed);
}

static void
forward (Client *self, JsonObject *command)
{
  g_autofree char *session = g_strdup (lanes_json_get_string (command, "sessionId", self->root));
  g_autoptr (JsonObject) refusal = json_object_new ();
  g_autofree char *text = NULL;
  JsonObject *error;

  json_object_set_string_member (command, "sessionId", session);
  if (lanes_devtools_forward (self->devtools, command, self))
    return;

  json_object_set_int_member (refusal, "id", lanes_json_get_int (command, "id", 0));
  json_object_set_string_member (refusal, "sessionId", session);
  error = lanes_json_add_object (refusal, "error");
  json_object_set_int_member (error, "code", SESSION_NOT_FOUND);
  json_object_set_string_member (error, "message", "Session with given id not found.");
  text = lanes_json_print_object (refusal);
  queue_line (self, text, strlen (text), "\n");
}

LANES_SUSPENDS static void
read_lines (Client *self)
{
  g_autoptr (GInputStream) input = g_buffered_input_stream_new_sized (
      g_io_stream_get_input_stream (self->channel), LANES_FLOW_WINDOW);

  for (;;)
    {
      g_autoptr (GString) line =
          lanes_stream_read_line (G_BUFFERED_INPUT_STREAM (input), MAX_UNSENT, self->ended, NULL);
      g_autoptr (JsonObject) command =
          line ? lanes_json_parse_object (line->str, (gssize) line->len, NULL) : NULL;

      if (!command)
        return;
      forward (self, command);
    }
}

LANES_SUSPENDS static void
serve (Client *self)
{
  lanes_deadline_follow (self->ended, lanes_devtools_get_closed (self->devtools));
  lanes_devtools_lend (self->devtools, self->root, on_message, self);
  lanes_fiber_spawn (write_lines, self, NULL);
  read_lines (self);

  lanes_devtools_take_back (self->devtools, NULL, self);
  g_cancellable_cancel (self->ended);
  while (!self->writer_done)
    lanes_condition_wait (&self->changed, NULL, NULL);
}

gboolean
lanes_request_cdp (LanesRequest *request, GError **error)
{
  g_autoptr (LanesBrowser) browser =
      lanes_desktop_ref_browser (request->desktop, request->cancellable, error);
  LanesDevtools *devtools = browser ? lanes_browser_get_devtools (browser) : NULL;
  g_autoptr (JsonObject) attached =
      devtools
          ? lanes_devtools_call (devtools, NULL, "Target.attachToBrowserTarget", NULL, NULL, error)
          : NULL;
  g_autoptr (GCancellable) ended = lanes_deadline_new (request->cancellable, LANES_NO_TIME_LIMIT);
  Client self = { devtools, request->channel, lanes_json_get_string (attached, "sessionId", ""),
                  ended };

  if (!attached)
    return FALSE;

  if (lanes_request_reply (request, error))
    {
      self.unsent = g_string_new (NULL);
      serve (&self);
      g_string_free (self.unsent, TRUE);
    }

  /* This also ends the client's other sessions, with their scripts and interceptions. */
  lanes_devtools_send (devtools, NULL, "Target.detachFromTarget",
                       LANES_PARAMS ("{'sessionId': <%s>}", self.root));
  return request->replied;
}
