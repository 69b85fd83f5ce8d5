#include "config.h"

#include "lanes-request.h"

#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-rfb.h"
#include "lanes-stream.h"

#include <glib/gi18n.h>

static GArray *
get_ports (JsonObject *object, const char *name)
{
  GArray *ports = g_array_new (FALSE, FALSE, sizeof (guint16));
  JsonArray *array = lanes_json_get_array (object, name);

  for (guint i = 0; array && i < json_array_get_length (array); i++)
    g_array_append_vals (ports, &(guint16){ json_array_get_int_element (array, i) }, 1);
  return ports;
}

LANES_SUSPENDS static gboolean
set_up (LanesRequest *self, GError **error)
{
  LanesEnvironment *environment = lanes_desktop_get_environment (self->desktop);
  g_autoptr (GArray) host_ports = get_ports (self->arguments, "host_ports");
  guint16 proxy_port;
  int kind;

  lanes_ports_set_host_ports (self->ports, host_ports);
  lanes_desktop_take_variables (self->desktop,
                                lanes_json_dup_strings (self->arguments, "environment"));

  if (!lanes_enum_parse (LANES_TYPE_KIND, lanes_json_get_string (self->arguments, "kind", ""),
                         &kind, error) ||
      !(proxy_port = lanes_ports_get_proxy_port (self->ports, error)) ||
      !lanes_environment_prepare (environment,
                                  lanes_json_get_string (self->arguments, "authority", ""),
                                  proxy_port, error) ||
      !lanes_desktop_start (self->desktop, kind, lanes_json_get_int (self->arguments, "width", 0),
                            lanes_json_get_int (self->arguments, "height", 0), self->cancellable,
                            error))
    return FALSE;

  lanes_request_part_from_twins (self);
  json_object_set_boolean_member (self->reply, "has_display",
                                  lanes_desktop_has_display (self->desktop) ||
                                      lanes_desktop_is_headless (self->desktop));
  return TRUE;
}

LANES_SUSPENDS static gboolean
show_browser (LanesRequest *self, GError **error)
{
  g_autoptr (LanesBrowser) browser =
      lanes_desktop_ref_browser (self->desktop, self->cancellable, error);

  if (!browser || !lanes_request_reply (self, error))
    return FALSE;

  lanes_rfb_serve (self->channel, browser, self->cancellable);
  return TRUE;
}

LANES_SUSPENDS static gboolean
open_vnc (LanesRequest *self, GError **error)
{
  g_autoptr (GIOStream) vnc = NULL;

  if (lanes_desktop_is_headless (self->desktop))
    return show_browser (self, error);

  vnc = lanes_desktop_open_vnc (self->desktop, self->cancellable, error);
  if (!vnc || !lanes_request_reply (self, error))
    return FALSE;

  lanes_stream_join (vnc, self->channel, NULL);
  return TRUE;
}

LANES_SUSPENDS static gboolean
take_browser_log (LanesRequest *self, GError **error)
{
  g_autoptr (LanesBrowser) browser =
      lanes_desktop_ref_browser (self->desktop, self->cancellable, error);
  g_autofree char *text =
      browser ? lanes_console_take (lanes_desktop_get_console (self->desktop)) : NULL;

  lanes_json_set_text (self->reply, "text", text);
  return text != NULL;
}

typedef struct
{
  GQueue unsent;
  LanesCondition changed;
} Events;

static void
queue_event (Events *events, const char *name, const char *value)
{
  JsonObject *event = json_object_new ();

  lanes_json_set_text (event, name, value);
  g_queue_push_tail (&events->unsent, event);
  lanes_condition_broadcast (&events->changed);
}

static void
on_restarted (Events *events, const char *part)
{
  queue_event (events, "restarted", part);
}

static void
on_dialog (Events *events, const char *words)
{
  queue_event (events, "dialog", words);
}

LANES_SUSPENDS static gboolean
send_events (LanesRequest *self, GError **error)
{
  Events events = { 0 };
  gboolean open;

  g_signal_connect_swapped (self->desktop, "restarted", G_CALLBACK (on_restarted), &events);
  g_signal_connect_swapped (self->desktop, "dialog", G_CALLBACK (on_dialog), &events);
  open = lanes_request_reply (self, error);
  while (open)
    {
      g_autoptr (JsonObject) event = g_queue_pop_head (&events.unsent);

      open = event ? lanes_message_write (self->channel, event, self->cancellable, error)
                   : lanes_condition_wait (&events.changed, self->cancellable, error);
    }

  g_signal_handlers_disconnect_by_data (self->desktop, &events);
  g_queue_clear_full (&events.unsent, (GDestroyNotify) json_object_unref);
  return FALSE;
}

static const struct
{
  const char *name;
  gboolean (*handle) (LanesRequest *request, GError **error);
} handlers[] = {
  { "browser-log", take_browser_log },
  { "catch-up", lanes_request_catch_up },
  { "cdp", lanes_request_cdp },
  { "come-to-rest", lanes_request_come_to_rest },
  { "events", send_events },
  { "flush-home", lanes_request_flush_home },
  { "get-tree", lanes_request_get_tree },
  { "inject", lanes_request_inject },
  { "inspect", lanes_request_inspect },
  { "list-folder", lanes_request_list_folder },
  { "locate", lanes_request_locate },
  { "navigate", lanes_request_navigate },
  { "outline", lanes_request_outline },
  { "pack-home", lanes_request_pack_home },
  { "put-tree", lanes_request_put_tree },
  { "read-file", lanes_request_read_file },
  { "resolve-path", lanes_request_resolve_path },
  { "run", lanes_request_run },
  { "scan-tree", lanes_request_scan_tree },
  { "set-up", set_up },
  { "target", lanes_request_target },
  { "thumbnail", lanes_request_thumbnail },
  { "type", lanes_request_type },
  { "vnc", open_vnc },
  { "write-file", lanes_request_write_file },
};

gboolean
lanes_request_reply (LanesRequest *self, GError **error)
{
  self->replied = lanes_message_write (self->channel, self->reply, self->cancellable, error);
  return self->replied;
}

LANES_SUSPENDS static gboolean
dispatch (LanesRequest *self, GError **error)
{
  const char *name;

  if (!(self->arguments = lanes_message_read (self->channel, self->cancellable, error)))
    return FALSE;

  name = lanes_json_get_string (self->arguments, "request", "");
  for (gsize i = 0; i < G_N_ELEMENTS (handlers); i++)
    if (g_str_equal (name, handlers[i].name))
      return handlers[i].handle (self, error);

  return lanes_fail (
      error, LANES_ERROR_UNAVAILABLE,
      _ ("This lane was started by an older Lanes, which does not know “%s”. Start a new lane."),
      name);
}

LANES_SUSPENDS static void
serve (gpointer data)
{
  LanesRequest *self = data;
  g_autoptr (JsonObject) failure = json_object_new ();
  g_autoptr (GError) error = NULL;

  if ((dispatch (self, &error) && (self->replied || lanes_request_reply (self, &error))) ||
      self->replied)
    return;

  lanes_message_set_error (failure, error);
  lanes_message_write (self->channel, failure, self->cancellable, NULL);
}

static void
request_free (gpointer data)
{
  LanesRequest *self = data;

  g_object_unref (self->desktop);
  g_object_unref (self->ports);
  g_object_unref (self->channel);
  g_clear_pointer (&self->arguments, json_object_unref);
  json_object_unref (self->reply);
  g_free (self);
}

void
lanes_request_serve (LanesChannel *channel, LanesDesktop *desktop, LanesPorts *ports)
{
  LanesRequest *self = g_new0 (LanesRequest, 1);

  self->desktop = g_object_ref (desktop);
  self->ports = g_object_ref (ports);
  self->channel = g_object_ref (G_IO_STREAM (channel));
  self->cancellable = lanes_channel_get_abandoned (channel);
  self->reply = json_object_new ();
  lanes_fiber_spawn (serve, self, request_free);
}
