#include "config.h"

#include "lanes-anchor.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-message.h"
#include "lanes-stream.h"
#include "lanes-tether.h"
#include "lanes-token.h"
#include "lanes-wire.h"

#define HELLO_LIMIT_MS 60000

struct _LanesAnchor
{
  GObject parent_instance;

  const LanesErrandHandler *handlers;
  GSocketService *service;
  LanesTether *tether;
  guint n_carriers;
  gint64 left_at;
};

/* What a fiber of the anchor works on: a carrier, a tether or a channel. */
typedef struct
{
  LanesAnchor *anchor;
  gpointer subject;
} Job;

G_DEFINE_FINAL_TYPE (LanesAnchor, lanes_anchor, G_TYPE_OBJECT)

static void
lanes_anchor_finalize (GObject *object)
{
  LanesAnchor *self = LANES_ANCHOR (object);

  g_socket_service_stop (self->service);
  g_object_unref (self->service);
  g_clear_object (&self->tether);
  G_OBJECT_CLASS (lanes_anchor_parent_class)->finalize (object);
}

static void
lanes_anchor_class_init (LanesAnchorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_anchor_finalize;
}

static void
lanes_anchor_init (LanesAnchor *self)
{
  self->service = g_socket_service_new ();
  self->left_at = g_get_monotonic_time ();
}

static void
job_free (gpointer data)
{
  Job *job = data;

  g_object_unref (job->anchor);
  g_object_unref (job->subject);
  g_free (job);
}

static void
spawn (LanesAnchor *self, LanesFiberFunc func, gpointer subject)
{
  Job job = { g_object_ref (self), g_object_ref (subject) };

  lanes_fiber_spawn (func, g_memdup2 (&job, sizeof job), job_free);
}

static LANES_SUSPENDS gboolean
dispatch (LanesAnchor *self, LanesErrand *errand, GError **error)
{
  const char *name = lanes_json_get_string (errand->arguments, "request", "");

  for (const LanesErrandHandler *handler = self->handlers; handler->name != NULL; handler++)
    if (g_str_equal (handler->name, name))
      return handler->run (errand, error);
  return lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("A lane on this host cannot do that."));
}

static LANES_SUSPENDS void
serve_channel (gpointer data)
{
  Job *job = data;
  GIOStream *channel = job->subject;
  g_autoptr (JsonObject) arguments = lanes_message_read (channel, NULL, NULL);
  g_autoptr (JsonObject) reply = json_object_new ();
  g_autoptr (GError) error = NULL;
  LanesErrand errand = { arguments, reply, lanes_channel_get_abandoned (job->subject) };

  if (arguments == NULL)
    return;
  if (!dispatch (job->anchor, &errand, &error))
    lanes_message_set_error (reply, error);
  if (lanes_message_write (channel, reply, NULL, NULL) && errand.stream != NULL)
    lanes_stream_join (channel, errand.stream, NULL);
  g_clear_object (&errand.stream);
}

static void
on_channel (LanesAnchor *self, LanesChannel *channel)
{
  spawn (self, serve_channel, channel);
}

static LANES_SUSPENDS void
serve_tether (gpointer data)
{
  Job *job = data;
  g_autoptr (LanesWire) wire =
      lanes_wire_accept (lanes_tether_get_stream (job->subject), NULL, NULL, NULL);

  if (wire != NULL)
    {
      g_signal_connect_swapped (wire, "channel", G_CALLBACK (on_channel), job->anchor);
      lanes_wire_wait (wire);
    }
  lanes_tether_close (job->subject);
}

/* There is one daemon, so one that does not know the session has replaced the last. */
static LanesTether *
dup_tether (LanesAnchor *self, guint64 session)
{
  g_autofree char *token = NULL;

  if (session != 0 && session == lanes_tether_get_session (self->tether))
    return g_object_ref (self->tether);

  if (self->tether != NULL)
    lanes_tether_close (self->tether);
  g_clear_object (&self->tether);

  token = lanes_token_new (sizeof session);
  self->tether = lanes_tether_new (g_ascii_strtoull (token, NULL, 16) | 1, NULL);
  if (self->tether == NULL)
    return NULL;
  spawn (self, serve_tether, self->tether);
  return g_object_ref (self->tether);
}

static LANES_SUSPENDS void
serve_carrier (gpointer data)
{
  Job *job = data;
  LanesAnchor *self = job->anchor;
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, HELLO_LIMIT_MS);
  g_autoptr (LanesTether) tether = NULL;
  guint64 session;

  self->n_carriers++;
  if (lanes_tether_read_hello (job->subject, &session, deadline, NULL) &&
      (tether = dup_tether (self, session)) != NULL &&
      lanes_tether_write_hello (job->subject, lanes_tether_get_session (tether), deadline, NULL))
    lanes_tether_carry (tether, job->subject);
  self->n_carriers--;
  self->left_at = g_get_monotonic_time ();
}

static gboolean
on_incoming (LanesAnchor *self, GSocketConnection *connection)
{
  spawn (self, serve_carrier, connection);
  return TRUE;
}

LanesAnchor *
lanes_anchor_new (const char *path, const LanesErrandHandler *handlers, GError **error)
{
  g_autoptr (LanesAnchor) self = g_object_new (LANES_TYPE_ANCHOR, NULL);
  g_autoptr (GSocketAddress) address = lanes_socket_address_new (path);

  self->handlers = handlers;
  g_signal_connect_object (self->service, "incoming", G_CALLBACK (on_incoming), self,
                           G_CONNECT_SWAPPED);
  if (g_path_is_absolute (path))
    unlink (path);
  if (!g_socket_listener_add_address (G_SOCKET_LISTENER (self->service), address,
                                      G_SOCKET_TYPE_STREAM, 0, NULL, NULL, error))
    return NULL;
  return g_steal_pointer (&self);
}

gint64
lanes_anchor_get_time_alone (LanesAnchor *self)
{
  return self->n_carriers > 0 ? 0 : (g_get_monotonic_time () - self->left_at) / G_USEC_PER_SEC;
}

void
lanes_anchor_relay (GIOStream *connection)
{
  g_autoptr (GInputStream) input = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autoptr (GOutputStream) output = g_unix_output_stream_new (STDOUT_FILENO, FALSE);
  g_autoptr (GIOStream) stdio = g_simple_io_stream_new (input, output);

  g_unix_set_fd_nonblocking (STDIN_FILENO, TRUE, NULL);
  g_unix_set_fd_nonblocking (STDOUT_FILENO, TRUE, NULL);
  lanes_stream_join (stdio, connection, NULL);
}
