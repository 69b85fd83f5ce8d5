#include "config.h"

#include "lanes-exchange.h"

#include <glib/gi18n.h>
#include <sys/socket.h>

#include "lanes-mcp.h"

struct _LanesExchange
{
  GObject parent_instance;
  SoupServerMessage *message;
  GCancellable *presence;
  GSource *watch;
  gboolean finished; /* libsoup is done with the message */
};

G_DEFINE_FINAL_TYPE (LanesExchange, lanes_exchange, G_TYPE_OBJECT)

static void
lanes_exchange_finalize (GObject *object)
{
  LanesExchange *self = LANES_EXCHANGE (object);

  g_source_destroy (self->watch);
  g_source_unref (self->watch);
  g_object_unref (self->presence);
  g_object_unref (self->message);
  G_OBJECT_CLASS (lanes_exchange_parent_class)->finalize (object);
}

static void
lanes_exchange_class_init (LanesExchangeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_exchange_finalize;
}

static void
lanes_exchange_init (LanesExchange *self)
{
  self->presence = g_cancellable_new ();
}

static void
on_finished (LanesExchange *self)
{
  self->finished = TRUE;
  g_source_destroy (self->watch);
  g_cancellable_cancel (self->presence);
}

/* libsoup does not watch the connection of a paused message. */
static gboolean
on_readable (GSocket *socket, GIOCondition condition, gpointer data)
{
  char byte;

  if (recv (g_socket_get_fd (socket), &byte, 1, MSG_PEEK | MSG_DONTWAIT) <= 0)
    g_cancellable_cancel (LANES_EXCHANGE (data)->presence);
  return G_SOURCE_REMOVE;
}

LanesExchange *
lanes_exchange_new (SoupServerMessage *message)
{
  LanesExchange *self = g_object_new (LANES_TYPE_EXCHANGE, NULL);

  self->message = g_object_ref (message);
  self->watch = g_socket_create_source (soup_server_message_get_socket (message), G_IO_IN, NULL);
  g_source_set_callback (self->watch, G_SOURCE_FUNC (on_readable), self, NULL);
  g_source_attach (self->watch, NULL);

  g_signal_connect_object (message, "finished", G_CALLBACK (on_finished), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (message, "disconnected", G_CALLBACK (on_finished), self,
                           G_CONNECT_SWAPPED);
  soup_server_message_pause (message);
  return self;
}

const char *
lanes_exchange_get_path (LanesExchange *self)
{
  return g_uri_get_path (soup_server_message_get_uri (self->message));
}

const char *
lanes_exchange_get_header (LanesExchange *self, const char *name)
{
  return soup_message_headers_get_one (soup_server_message_get_request_headers (self->message),
                                       name);
}

GCancellable *
lanes_exchange_get_presence (LanesExchange *self)
{
  return self->presence;
}

JsonNode *
lanes_exchange_read_json (LanesExchange *self, GError **error)
{
  SoupMessageBody *body = soup_server_message_get_request_body (self->message);

  return lanes_json_parse_bounded (body->length > 0 ? body->data : "{}",
                                   body->length > 0 ? body->length : -1, LANES_MCP_MAX_VALUES,
                                   error);
}

JsonObject *
lanes_exchange_read_object (LanesExchange *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = lanes_exchange_read_json (self, &error);

  if (node != NULL && JSON_NODE_HOLDS_OBJECT (node))
    return json_node_dup_object (node);
  lanes_exchange_refuse (self, SOUP_STATUS_BAD_REQUEST,
                         error != NULL ? error->message : _ ("The body must be a JSON object."));
  return NULL;
}

void
lanes_exchange_set_header (LanesExchange *self, const char *name, const char *value)
{
  soup_message_headers_replace (soup_server_message_get_response_headers (self->message), name,
                                value);
}

static void
flush (LanesExchange *self)
{
  if (!self->finished)
    soup_server_message_unpause (self->message);
}

static void
set_reply (SoupServerMessage *message, SoupStatus status, JsonNode *body)
{
  char *text = body != NULL ? lanes_json_print (body) : NULL;

  soup_server_message_set_status (message, status, NULL);
  if (text != NULL)
    soup_server_message_set_response (message, "application/json", SOUP_MEMORY_TAKE, text,
                                      strlen (text));
}

void
lanes_message_refuse (SoupServerMessage *message, SoupStatus status, const char *reason)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) body = json_node_init_object (json_node_alloc (), object);

  lanes_json_set_text (object, "error", reason);
  set_reply (message, status, body);
}

void
lanes_exchange_reply (LanesExchange *self, SoupStatus status, JsonNode *body)
{
  set_reply (self->message, status, body);
  flush (self);
}

void
lanes_exchange_reply_object (LanesExchange *self, SoupStatus status, JsonObject *body)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), body);

  lanes_exchange_reply (self, status, node);
}

void
lanes_exchange_refuse (LanesExchange *self, SoupStatus status, const char *reason)
{
  lanes_message_refuse (self->message, status, reason);
  flush (self);
}

static void
send_chunk (LanesExchange *self, const char *text)
{
  soup_message_body_append (soup_server_message_get_response_body (self->message), SOUP_MEMORY_COPY,
                            text, strlen (text));
  flush (self);
}

void
lanes_exchange_begin_events (LanesExchange *self)
{
  soup_server_message_set_status (self->message, SOUP_STATUS_OK, NULL);
  soup_message_headers_set_encoding (soup_server_message_get_response_headers (self->message),
                                     SOUP_ENCODING_CHUNKED);
  lanes_exchange_set_header (self, "Content-Type", "text/event-stream");
  lanes_exchange_set_header (self, "Cache-Control", "no-cache");
  send_chunk (self, ":\n\n");
}

void
lanes_exchange_send_event (LanesExchange *self, JsonNode *message)
{
  g_autofree char *json = lanes_json_print (message);
  g_autofree char *event = g_strconcat ("event: message\ndata: ", json, "\n\n", NULL);

  send_chunk (self, event);
}

void
lanes_exchange_end_events (LanesExchange *self)
{
  soup_message_body_complete (soup_server_message_get_response_body (self->message));
  flush (self);
}
