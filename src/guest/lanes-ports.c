#include "lanes-ports.h"

#include "lanes-stream.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#define USUAL_PROXY_PORT 3128
#define BACKLOG 512
#define MAX_ANSWER_SIZE 4096

struct _LanesPorts
{
  GObject parent_instance;

  LanesWire *wire;
  GSocketService *proxy;
  guint16 proxy_port;
  GHashTable *host_ports; /* GSocketService by port */
};

typedef struct
{
  GIOStream *connection;
  GIOStream *channel;
  guint16 host_port; /* 0 for the proxy's own port */
} Forward;

G_DEFINE_FINAL_TYPE (LanesPorts, lanes_ports, G_TYPE_OBJECT)

static void
service_end (gpointer service)
{
  g_socket_service_stop (service);
  g_socket_listener_close (service);
  g_object_unref (service);
}

static void
lanes_ports_finalize (GObject *object)
{
  LanesPorts *self = LANES_PORTS (object);

  g_clear_object (&self->wire);
  service_end (self->proxy);
  g_hash_table_unref (self->host_ports);
  G_OBJECT_CLASS (lanes_ports_parent_class)->finalize (object);
}

static void
lanes_ports_class_init (LanesPortsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_ports_finalize;
}

static void
forward_free (gpointer data)
{
  Forward *forward = data;

  g_object_unref (forward->connection);
  g_object_unref (forward->channel);
  g_free (forward);
}

LANES_SUSPENDS static gboolean
connect_to_host_port (GIOStream *channel, guint16 port)
{
  g_autofree char *request =
      g_strdup_printf ("CONNECT localhost:%u HTTP/1.1\r\nHost: localhost:%u\r\n\r\n", port, port);
  g_autoptr (GString) answer = g_string_new (NULL);
  char byte;

  if (!lanes_stream_write (g_io_stream_get_output_stream (channel), request, strlen (request), NULL,
                           NULL))
    return FALSE;

  while (!g_str_has_suffix (answer->str, "\r\n\r\n"))
    {
      if (answer->len == MAX_ANSWER_SIZE ||
          !lanes_stream_read_exactly (g_io_stream_get_input_stream (channel), &byte, 1, NULL, NULL))
        return FALSE;
      g_string_append_c (answer, byte);
    }
  return g_str_has_prefix (answer->str, "HTTP/1.1 200");
}

LANES_SUSPENDS static void
forward_connection (gpointer data)
{
  Forward *forward = data;

  if (forward->host_port == 0 || connect_to_host_port (forward->channel, forward->host_port))
    lanes_stream_join (forward->connection, forward->channel, NULL);
}

static gboolean
on_incoming (GSocketService *service,
             GSocketConnection *connection,
             GObject *source,
             LanesPorts *self)
{
  g_autoptr (GSocketAddress) address = g_socket_connection_get_local_address (connection, NULL);
  Forward *forward;

  if (!self->wire || !address)
    return TRUE;

  g_socket_set_option (g_socket_connection_get_socket (connection), IPPROTO_TCP, TCP_NODELAY, TRUE,
                       NULL);
  forward = g_new0 (Forward, 1);
  forward->connection = g_object_ref (G_IO_STREAM (connection));
  forward->channel = G_IO_STREAM (lanes_wire_open_channel (self->wire));
  if (service != self->proxy)
    forward->host_port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address));
  lanes_fiber_spawn (forward_connection, forward, forward_free);
  return TRUE;
}

static GSocketService *
create_service (LanesPorts *self)
{
  GSocketService *service = g_socket_service_new ();

  g_socket_listener_set_backlog (G_SOCKET_LISTENER (service), BACKLOG);
  g_signal_connect_object (service, "incoming", G_CALLBACK (on_incoming), self, 0);
  return service;
}

static void
lanes_ports_init (LanesPorts *self)
{
  self->proxy = create_service (self);
  self->host_ports = g_hash_table_new_full (NULL, NULL, NULL, service_end);
}

LanesPorts *
lanes_ports_new (void)
{
  return g_object_new (LANES_TYPE_PORTS, NULL);
}

void
lanes_ports_set_wire (LanesPorts *self, LanesWire *wire)
{
  g_set_object (&self->wire, wire);
}

/* The port that it got, or 0. */
static guint16
listen_on (GSocketService *service, const char *host, guint16 port, GError **error)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string (host, port);
  g_autoptr (GSocketAddress) bound = NULL;

  if (!g_socket_listener_add_address (G_SOCKET_LISTENER (service), address, G_SOCKET_TYPE_STREAM,
                                      G_SOCKET_PROTOCOL_TCP, NULL, &bound, error))
    return 0;
  return g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
}

static GSocketService *
listen_for_host (LanesPorts *self, guint16 port)
{
  g_autoptr (GSocketService) service = create_service (self);

  if (!listen_on (service, "127.0.0.1", port, NULL))
    return NULL;

  /* Not every lane has IPv6. */
  listen_on (service, "::1", port, NULL);
  return g_steal_pointer (&service);
}

void
lanes_ports_set_host_ports (LanesPorts *self, GArray *ports)
{
  g_autoptr (GHashTable) previous = self->host_ports;

  self->host_ports = g_hash_table_new_full (NULL, NULL, NULL, service_end);
  for (guint i = 0; i < ports->len; i++)
    {
      guint16 port = g_array_index (ports, guint16, i);
      gpointer service;

      if (g_hash_table_steal_extended (previous, GUINT_TO_POINTER (port), NULL, &service) ||
          (service = listen_for_host (self, port)))
        g_hash_table_insert (self->host_ports, GUINT_TO_POINTER (port), service);
    }
}

guint16
lanes_ports_get_proxy_port (LanesPorts *self, GError **error)
{
  if (self->proxy_port == 0)
    self->proxy_port = listen_on (self->proxy, "127.0.0.1", USUAL_PROXY_PORT, NULL);
  if (self->proxy_port == 0)
    self->proxy_port = listen_on (self->proxy, "127.0.0.1", 0, error);
  return self->proxy_port;
}
