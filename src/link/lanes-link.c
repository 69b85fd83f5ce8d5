#include "config.h"

#include "lanes-link.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-link-types.h"
#include "lanes-message.h"
#include "lanes-text.h"
#include "lanes-wire.h"

#include <glib/gi18n.h>

#define MAX_DIALOG_CHARS 300
#define MAX_URL_CHARS 2000

/* Each event reaches the history and the person, so a lane must not be able to flood them. */
#define EVENT_INTERVAL_MS 500

struct _LanesLink
{
  GObject parent_instance;

  LanesWire *wire;
  gboolean has_display;
};

enum
{
  PROXY_CONNECTION,
  RESTARTED,
  DIALOG,
  CLOSED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (LanesLink, lanes_link, G_TYPE_OBJECT)

static void
lanes_link_dispose (GObject *object)
{
  LanesLink *self = LANES_LINK (object);

  g_signal_handlers_disconnect_by_data (self->wire, self);
  lanes_wire_close (self->wire);
  G_OBJECT_CLASS (lanes_link_parent_class)->dispose (object);
}

static void
lanes_link_finalize (GObject *object)
{
  g_object_unref (LANES_LINK (object)->wire);
  G_OBJECT_CLASS (lanes_link_parent_class)->finalize (object);
}

static void
lanes_link_class_init (LanesLinkClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = lanes_link_dispose;
  G_OBJECT_CLASS (klass)->finalize = lanes_link_finalize;

  signals[PROXY_CONNECTION] = g_signal_new ("proxy-connection", LANES_TYPE_LINK, G_SIGNAL_RUN_LAST,
                                            0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_IO_STREAM);
  signals[RESTARTED] = g_signal_new ("restarted", LANES_TYPE_LINK, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                     NULL, G_TYPE_NONE, 1, LANES_TYPE_PART);
  signals[DIALOG] = g_signal_new ("dialog", LANES_TYPE_LINK, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[CLOSED] = g_signal_new ("closed", LANES_TYPE_LINK, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);
}

static void
lanes_link_init (LanesLink *self)
{
}

/* A channel from the lane has no header that could ask for anything else. */
static void
on_channel (LanesLink *self, LanesChannel *channel)
{
  g_signal_emit (self, signals[PROXY_CONNECTION], 0, channel);
}

static void
on_closed (LanesLink *self)
{
  g_signal_emit (self, signals[CLOSED], 0);
}

GIOStream *
lanes_link_open_channel (LanesLink *self,
                         const char *name,
                         JsonObject *arguments,
                         JsonObject **reply,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (GIOStream) channel = G_IO_STREAM (lanes_wire_open_channel (self->wire));
  g_autoptr (JsonObject) answer = lanes_message_ask (channel, name, arguments, cancellable, error);

  if (!answer)
    return NULL;

  if (reply)
    *reply = g_steal_pointer (&answer);
  return g_steal_pointer (&channel);
}

JsonObject *
lanes_link_ask (LanesLink *self,
                const char *name,
                JsonObject *arguments,
                GCancellable *cancellable,
                GError **error)
{
  JsonObject *reply = NULL;
  g_autoptr (GIOStream) channel =
      lanes_link_open_channel (self, name, arguments, &reply, cancellable, error);

  return reply;
}

/* What runs beside a link without keeping it alive. */
typedef struct
{
  GWeakRef link;
  LanesWire *wire;
  GIOStream *stream;
  GIOStream *events;
} Listener;

static void
listener_free (gpointer data)
{
  Listener *listener = data;

  g_weak_ref_clear (&listener->link);
  g_object_unref (listener->wire);
  g_object_unref (listener->stream);
  g_object_unref (listener->events);
  g_free (listener);
}

static void
emit_event (Listener *listener, JsonObject *event)
{
  g_autoptr (LanesLink) self = g_weak_ref_get (&listener->link);
  const char *dialog = lanes_json_get_string (event, "dialog", NULL);
  g_autofree char *words = lanes_text_line (dialog, MAX_DIALOG_CHARS);
  int part =
      lanes_enum_from_nick (LANES_TYPE_PART, lanes_json_get_string (event, "restarted", ""), -1);

  if (self && part >= 0)
    g_signal_emit (self, signals[RESTARTED], 0, part);
  else if (self && dialog)
    g_signal_emit (self, signals[DIALOG], 0, words);
}

LANES_SUSPENDS static void
listen_until_closed (gpointer data)
{
  Listener *listener = data;
  GCancellable *abandoned = lanes_channel_get_abandoned (LANES_CHANNEL (listener->events));
  JsonObject *event;

  while ((event = lanes_message_read (listener->events, abandoned, NULL)))
    {
      emit_event (listener, event);
      json_object_unref (event);
      lanes_sleep (EVENT_INTERVAL_MS, abandoned, NULL);
    }

  lanes_wire_close (listener->wire);
  lanes_wire_wait (listener->wire);
  g_io_stream_close_async (listener->stream, G_PRIORITY_DEFAULT, NULL, LANES_AWAIT);
  g_io_stream_close_finish (listener->stream, lanes_await (), NULL);
}

LanesLink *
lanes_link_open (GIOStream *stream, GCancellable *cancellable, GError **error)
{
  LanesWire *wire = lanes_wire_connect (stream, cancellable, error);
  g_autoptr (LanesLink) self = NULL;
  Listener *listener;
  GIOStream *events;

  if (!wire)
    return NULL;

  self = g_object_new (LANES_TYPE_LINK, NULL);
  self->wire = wire;
  g_signal_connect_swapped (wire, "channel", G_CALLBACK (on_channel), self);
  g_signal_connect_swapped (wire, "closed", G_CALLBACK (on_closed), self);

  if (!(events = lanes_link_open_channel (self, "events", NULL, NULL, cancellable, error)))
    return NULL;

  listener = g_new0 (Listener, 1);
  g_weak_ref_init (&listener->link, self);
  listener->wire = g_object_ref (wire);
  listener->stream = g_object_ref (stream);
  listener->events = events;
  lanes_fiber_spawn (listen_until_closed, listener, listener_free);
  return g_steal_pointer (&self);
}

void
lanes_link_close (LanesLink *self)
{
  lanes_wire_close (self->wire);
}

gboolean
lanes_link_set_up (LanesLink *self,
                   const LanesDesktopSetup *setup,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) reply = NULL;
  JsonArray *ports = lanes_json_add_array (arguments, "host_ports");

  json_object_set_string_member (arguments, "kind",
                                 lanes_enum_to_nick (LANES_TYPE_KIND, setup->kind));
  json_object_set_int_member (arguments, "width", setup->width);
  json_object_set_int_member (arguments, "height", setup->height);
  lanes_json_set_text (arguments, "authority", setup->ca_pem);
  if (setup->environment)
    lanes_json_set_strings (arguments, "environment", setup->environment);
  for (gsize i = 0; i < setup->n_host_ports; i++)
    json_array_add_int_element (ports, setup->host_ports[i]);

  if (!(reply = lanes_link_ask (self, "set-up", arguments, cancellable, error)))
    return FALSE;

  self->has_display = lanes_json_get_boolean (reply, "has_display", FALSE);
  return TRUE;
}

gboolean
lanes_link_has_display (LanesLink *self)
{
  return self->has_display;
}

GIOStream *
lanes_link_open_vnc (LanesLink *self, GCancellable *cancellable, GError **error)
{
  return lanes_link_open_channel (self, "vnc", NULL, NULL, cancellable, error);
}

gboolean
lanes_link_type (LanesLink *self, const char *text, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) reply = NULL;

  lanes_json_set_text (arguments, "text", text);
  reply = lanes_link_ask (self, "type", arguments, cancellable, error);
  return reply != NULL;
}

char *
lanes_link_navigate (LanesLink *self, const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) reply = NULL;

  lanes_json_set_text (arguments, "url", url);
  if (!(reply = lanes_link_ask (self, "navigate", arguments, cancellable, error)))
    return NULL;
  return lanes_text_line (lanes_json_get_string (reply, "url", NULL), MAX_URL_CHARS);
}
