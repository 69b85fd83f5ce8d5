#include "config.h"

#include "lanes-message.h"

#include "lanes-error.h"
#include "lanes-stream.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

/* A value costs a hundred times the two bytes that it can be written in. */
#define MAX_VALUES 50000

#define MAX_ERROR_CHARS 1000

static gboolean
check_size (gsize size, GError **error)
{
  if (size == 0 || size > LANES_MESSAGE_MAX_SIZE)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A message to or from a lane must have between 1 and %d bytes."),
                       LANES_MESSAGE_MAX_SIZE);
  return TRUE;
}

gboolean
lanes_message_write (GIOStream *stream,
                     JsonObject *message,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autofree char *text = lanes_json_print_object (message);
  g_autoptr (GString) bytes = g_string_new (text);
  guint32 size = GUINT32_TO_BE (bytes->len);

  if (!check_size (bytes->len, error))
    return FALSE;

  g_string_prepend_len (bytes, (const char *) &size, sizeof size);
  return lanes_stream_write (g_io_stream_get_output_stream (stream), bytes->str, bytes->len,
                             cancellable, error);
}

JsonObject *
lanes_message_read (GIOStream *stream, GCancellable *cancellable, GError **error)
{
  GInputStream *input = g_io_stream_get_input_stream (stream);
  g_autofree char *text = NULL;
  g_autoptr (JsonNode) node = NULL;
  guint32 size;

  if (!lanes_stream_read_exactly (input, &size, sizeof size, cancellable, error))
    return NULL;

  size = GUINT32_FROM_BE (size);
  if (!check_size (size, error))
    return NULL;

  text = g_malloc (size);
  if (!lanes_stream_read_exactly (input, text, size, cancellable, error) ||
      (node = lanes_json_parse_bounded (text, size, MAX_VALUES, error)) == NULL)
    return NULL;
  return lanes_json_dup_object (node, error);
}

LANES_SUSPENDS static JsonObject *
read_reply (GIOStream *channel, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) reply = lanes_message_read (channel, cancellable, error);
  g_autofree char *message = NULL;
  gint64 code;

  if (!reply || !json_object_has_member (reply, "error"))
    return g_steal_pointer (&reply);

  /* Only the gate denies: a lane cannot pass its own failure off as the person's no. */
  code = lanes_json_get_int (reply, "error", 0);
  if (code != LANES_ERROR_INVALID && code != LANES_ERROR_UNAVAILABLE &&
      code != LANES_ERROR_TIMED_OUT)
    code = LANES_ERROR_FAILED;

  message = lanes_text_line (lanes_json_get_string (reply, "message", NULL), MAX_ERROR_CHARS);
  lanes_fail (error, code, "%s", message);
  return NULL;
}

JsonObject *
lanes_message_ask (GIOStream *stream,
                   const char *name,
                   JsonObject *arguments,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (JsonObject) request = arguments ? json_object_ref (arguments) : json_object_new ();

  json_object_set_string_member (request, "request", name);
  return lanes_message_write (stream, request, cancellable, error)
             ? read_reply (stream, cancellable, error)
             : NULL;
}

void
lanes_message_set_error (JsonObject *reply, const GError *error)
{
  json_object_set_int_member (reply, "error", lanes_error_classify (error));
  lanes_json_set_text (reply, "message", error->message);
}
