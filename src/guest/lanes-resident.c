#include "config.h"

#include "lanes-resident.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-request.h"
#include "lanes-socket.h"
#include "lanes-stream.h"

#include <gio/gunixconnection.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define WIRE_SOCKET "wire"
#define KEEP_SOCKET                                                                                \
  "keep" /* answers each connection with one byte, once the browser is written down */
#define ATTACH_LIMIT_SECONDS 60
#define ATTACH_RETRY_MS 10

/* A serial port gives no sign when a host connects to it. */
#define PORT_RETRY_MS 100

struct _LanesResident
{
  GObject parent_instance;

  LanesDesktop *desktop;
  LanesPorts *ports;
  GIOStream *port;
  GSocketService *service;
  LanesWire *wire;
};

typedef struct
{
  LanesResident *resident;
  GSocketConnection *connection;
  int fd;
} Attachment;

G_DEFINE_FINAL_TYPE (LanesResident, lanes_resident, G_TYPE_OBJECT)

static void
lanes_resident_finalize (GObject *object)
{
  LanesResident *self = LANES_RESIDENT (object);

  g_clear_object (&self->desktop);
  g_clear_object (&self->ports);
  g_clear_object (&self->port);
  g_clear_object (&self->service);
  g_clear_object (&self->wire);
  G_OBJECT_CLASS (lanes_resident_parent_class)->finalize (object);
}

static void
lanes_resident_class_init (LanesResidentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_resident_finalize;
}

static void
lanes_resident_init (LanesResident *self)
{
  self->ports = lanes_ports_new ();
}

LanesResident *
lanes_resident_new (LanesEnvironment *environment, GIOStream *port)
{
  LanesResident *self = g_object_new (LANES_TYPE_RESIDENT, NULL);

  self->desktop = lanes_desktop_new (environment);
  g_set_object (&self->port, port);
  return self;
}

static void
on_channel (LanesResident *self, LanesChannel *channel)
{
  lanes_request_serve (channel, self->desktop, self->ports);
}

LANES_SUSPENDS static void
serve_wire (LanesResident *self, LanesWire *wire)
{
  if (self->wire)
    lanes_wire_close (self->wire);
  g_set_object (&self->wire, wire);
  lanes_ports_set_wire (self->ports, wire);
  g_signal_connect_object (wire, "channel", G_CALLBACK (on_channel), self, G_CONNECT_SWAPPED);
  lanes_wire_wait (wire);
}

LANES_SUSPENDS static void
serve_port (LanesResident *self)
{
  g_autoptr (LanesWire) wire = NULL;

  for (;;)
    {
      g_autoptr (LanesWire) previous = g_steal_pointer (&wire);

      if ((wire = lanes_wire_accept (self->port, previous, NULL, NULL)))
        serve_wire (self, wire);
      else
        lanes_sleep (PORT_RETRY_MS, NULL, NULL);
    }
}

static void
attachment_free (gpointer data)
{
  Attachment *attachment = data;

  g_object_unref (attachment->resident);
  g_object_unref (attachment->connection);
  g_free (attachment);
}

static gboolean
receive_fd (gpointer data, GError **error)
{
  Attachment *attachment = data;

  g_socket_set_timeout (g_socket_connection_get_socket (attachment->connection),
                        ATTACH_LIMIT_SECONDS);
  attachment->fd =
      g_unix_connection_receive_fd (G_UNIX_CONNECTION (attachment->connection), NULL, error);
  return attachment->fd >= 0;
}

LANES_SUSPENDS static void
serve_stream (LanesResident *self, GIOStream *stream)
{
  g_autoptr (LanesWire) wire = lanes_wire_accept (stream, NULL, NULL, NULL);

  if (wire)
    serve_wire (self, wire);
  g_io_stream_close (stream, NULL, NULL);
}

LANES_SUSPENDS static void
serve_attachment (gpointer data)
{
  Attachment *attachment = data;
  g_autoptr (GIOStream) stream = NULL;

  if (lanes_await_thread (receive_fd, attachment, NULL) &&
      (stream = lanes_stream_new_for_socket (attachment->fd, NULL)))
    serve_stream (attachment->resident, stream);
}

LANES_SUSPENDS static void
serve_connection (gpointer data)
{
  Attachment *attachment = data;

  serve_stream (attachment->resident, G_IO_STREAM (attachment->connection));
}

static gboolean
on_incoming (LanesResident *self, GSocketConnection *connection)
{
  Attachment attachment = { g_object_ref (self), g_object_ref (connection) };

  lanes_fiber_spawn (serve_connection, g_memdup2 (&attachment, sizeof attachment), attachment_free);
  return TRUE;
}

void
lanes_resident_listen (LanesResident *self, GSocket *socket)
{
  self->service = g_socket_service_new ();
  g_signal_connect_object (self->service, "incoming", G_CALLBACK (on_incoming), self,
                           G_CONNECT_SWAPPED);
  g_socket_listener_add_socket (G_SOCKET_LISTENER (self->service), socket, NULL, NULL);
}

LANES_SUSPENDS static void
serve_keep (gpointer data)
{
  Attachment *attachment = data;
  g_autoptr (GCancellable) limit = lanes_deadline_new (NULL, ATTACH_LIMIT_SECONDS * 1000);

  if (lanes_desktop_keep_browser (attachment->resident->desktop, limit, NULL))
    lanes_stream_write (g_io_stream_get_output_stream (G_IO_STREAM (attachment->connection)), "\n",
                        1, limit, NULL);
}

/* Connections come with @tag, which may be NULL. */
static gboolean
listen_in (GSocketListener *listener,
           const char *folder,
           const char *name,
           GObject *tag,
           GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GIOStream) other = lanes_socket_connect (path, NULL);

  if (other)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("Another lanes-guest is serving %s."), folder);
  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s in the lane"), folder);

  g_unlink (path);
  return g_socket_listener_add_address (listener, address, G_SOCKET_TYPE_STREAM, 0, tag, NULL,
                                        error);
}

gboolean
lanes_resident_run (LanesResident *self, GCancellable *stop, GError **error)
{
  g_autoptr (GSocketListener) listener = g_socket_listener_new ();
  const char *folder = lanes_desktop_get_environment (self->desktop)->folder;

  if (!listen_in (listener, folder, WIRE_SOCKET, NULL, error) ||
      !listen_in (listener, folder, KEEP_SOCKET, G_OBJECT (self->desktop), error))
    return FALSE;
  if (self->port)
    lanes_fiber_spawn_for (self, serve_port);

  while (!g_cancellable_is_cancelled (stop))
    {
      Attachment attachment = { 0 };
      GObject *tag = NULL;

      g_socket_listener_accept_async (listener, stop, LANES_AWAIT);
      if (!(attachment.connection =
                g_socket_listener_accept_finish (listener, lanes_await (), &tag, NULL)))
        {
          lanes_sleep (PORT_RETRY_MS, stop, NULL);
          continue;
        }

      attachment.resident = g_object_ref (self);
      lanes_fiber_spawn (tag ? serve_keep : serve_attachment,
                         g_memdup2 (&attachment, sizeof attachment), attachment_free);
    }

  lanes_desktop_stop (self->desktop);
  return TRUE;
}

/* The resident may only just have been started. */
LANES_SUSPENDS static GIOStream *
reach_resident (const char *folder, const char *name, GError **error)
{
  g_autoptr (GCancellable) limit = lanes_deadline_new (NULL, ATTACH_LIMIT_SECONDS * 1000);
  g_autofree char *path = g_build_filename (folder, name, NULL);
  GIOStream *connection;

  while (!(connection = lanes_socket_connect (path, NULL)) &&
         lanes_sleep (ATTACH_RETRY_MS, limit, NULL))
    continue;
  if (!connection)
    lanes_fail (error, LANES_ERROR_TIMED_OUT, _ ("No lanes-guest is serving %s."), folder);
  return connection;
}

gboolean
lanes_resident_attach (const char *folder, int fd, GError **error)
{
  g_autoptr (GIOStream) connection = reach_resident (folder, WIRE_SOCKET, error);

  return connection && g_unix_connection_send_fd (G_UNIX_CONNECTION (connection), fd, NULL, error);
}

gboolean
lanes_resident_keep (const char *folder, GError **error)
{
  g_autoptr (GIOStream) connection = reach_resident (folder, KEEP_SOCKET, error);
  char answer;

  return connection && lanes_stream_read_exactly (g_io_stream_get_input_stream (connection),
                                                  &answer, 1, NULL, error);
}
