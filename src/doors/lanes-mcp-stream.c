#include "config.h"

#include "lanes-mcp-stream.h"

#include "lanes-mcp.h"
#include "lanes-stream.h"

#define READ_BUFFER_SIZE ((gsize) 64 * 1024)

typedef struct
{
  LanesMcpOutlet outlet;
  GSocketConnection *connection;
  LanesMcp *mcp;
  GCancellable *hung_up;
  LanesLock writing;
  guint under_way; /* fibers that use this */
  LanesCondition finished;
} Stream;

typedef struct
{
  Stream *stream;
  JsonNode *node;
} Message;

static void
message_free (Message *message)
{
  message->stream->under_way--;
  lanes_condition_broadcast (&message->stream->finished);
  json_node_unref (message->node);
  g_free (message);
}

/* Takes @node. */
static void
spawn (Stream *self, LanesFiberFunc func, JsonNode *node)
{
  Message message = { self, node };

  self->under_way++;
  lanes_fiber_spawn (func, g_memdup2 (&message, sizeof message), (GDestroyNotify) message_free);
}

static LANES_SUSPENDS void
write_node (Stream *self, JsonNode *node)
{
  g_autofree char *json = lanes_json_print (node);
  g_autofree char *line = g_strconcat (json, "\n", NULL);
  g_autoptr (LanesLock) writing = lanes_lock_acquire (&self->writing, self->hung_up, NULL);

  if (writing != NULL)
    lanes_stream_write (g_io_stream_get_output_stream (G_IO_STREAM (self->connection)), line,
                        strlen (line), self->hung_up, NULL);
}

static LANES_SUSPENDS void
deliver (gpointer data)
{
  Message *message = data;

  write_node (message->stream, message->node);
}

static void
send_notification (LanesMcpOutlet *outlet, JsonObject *notification)
{
  spawn ((Stream *) outlet, deliver, json_node_init_object (json_node_alloc (), notification));
}

static LANES_SUSPENDS void
answer (gpointer data)
{
  Message *message = data;
  Stream *stream = message->stream;
  g_autoptr (JsonNode) reply =
      lanes_mcp_handle (stream->mcp, message->node, &stream->outlet, stream->hung_up);

  if (reply != NULL)
    write_node (stream, reply);
}

static void
receive (Stream *self, const GString *line)
{
  g_autoptr (GError) error = NULL;
  JsonNode *node;

  if (strspn (line->str, " \t\r") == line->len)
    return;

  node = lanes_json_parse_bounded (line->str, (gssize) line->len, LANES_MCP_MAX_VALUES, &error);
  if (node != NULL)
    spawn (self, answer, node);
  else
    spawn (self, deliver, lanes_mcp_new_error (NULL, LANES_MCP_PARSE_ERROR, error->message));
}

static LANES_SUSPENDS void
read_messages (Stream *self)
{
  g_autoptr (GInputStream) input = g_buffered_input_stream_new_sized (
      g_io_stream_get_input_stream (G_IO_STREAM (self->connection)), READ_BUFFER_SIZE);
  LanesRate rate = LANES_MCP_RATE;
  gboolean skipping = FALSE; /* the rest of a line that is too long */

  for (;;)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GString) line = lanes_stream_read_line (
          G_BUFFERED_INPUT_STREAM (input), LANES_MCP_MAX_MESSAGE, self->hung_up, &error);
      gboolean too_long = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE);

      if (line == NULL && !too_long)
        return;
      if (!skipping && too_long)
        spawn (self, deliver, lanes_mcp_new_error (NULL, LANES_MCP_BAD_REQUEST, error->message));
      else if (!skipping)
        receive (self, line);
      skipping = too_long;

      lanes_rate_pace (&rate, 1, self->hung_up);

      while (self->under_way >= LANES_MCP_MAX_UNDER_WAY)
        lanes_condition_wait (&self->finished, NULL, NULL);
    }
}

static gboolean
on_hang_up (GSocket *socket, GIOCondition condition, gpointer hung_up)
{
  g_cancellable_cancel (hung_up);
  return G_SOURCE_REMOVE;
}

static LANES_SUSPENDS void
serve (gpointer data)
{
  Stream *self = data;
  g_autoptr (GSource) watch =
      g_socket_create_source (g_socket_connection_get_socket (self->connection), G_IO_HUP, NULL);

  g_source_set_callback (watch, G_SOURCE_FUNC (on_hang_up), self->hung_up, NULL);
  g_source_attach (watch, NULL);

  read_messages (self);
  while (self->under_way > 0)
    lanes_condition_wait (&self->finished, NULL, NULL);

  g_source_destroy (watch);
  lanes_mcp_close (self->mcp);
  g_io_stream_close (G_IO_STREAM (self->connection), NULL, NULL);
}

static void
stream_free (Stream *self)
{
  g_object_unref (self->connection);
  g_object_unref (self->mcp);
  g_object_unref (self->hung_up);
  g_free (self);
}

void
lanes_mcp_serve_socket (GSocketConnection *connection, LanesAccess *access)
{
  Stream stream = {
    { send_notification }, g_object_ref (connection), lanes_mcp_new (access), g_cancellable_new ()
  };

  lanes_fiber_spawn (serve, g_memdup2 (&stream, sizeof stream), (GDestroyNotify) stream_free);
}
