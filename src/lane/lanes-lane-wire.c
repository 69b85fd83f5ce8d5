#include "config.h"

/* The connections to a lane's guest and screen, which may come and go while the lane runs. */
#include "lanes-lane-private.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-recorder.h"

#define INJECT_LIMIT_MS 30000
#define LAST_FRAME_MS 500

GCancellable *
lanes_lane_new_start_deadline (LanesLane *self)
{
  return lanes_lane_new_deadline (self, self->stint,
                                  (gint64) self->parts.plan->start_seconds * 1000);
}

static void
on_proxy_connection (LanesLane *self, GIOStream *connection)
{
  lanes_proxy_serve (self->proxy, connection);
}

static void
on_restarted (LanesLane *self, LanesPart part)
{
  lanes_lane_report (self, part == LANES_PART_DISPLAY
                               ? _ ("The desktop crashed and was started again.")
                               : _ ("The browser closed and was started again."));
}

/* No screenshot shows it, so it is told in words to whoever has the lane. */
static void
on_dialog (LanesLane *self, const char *words)
{
  g_autofree char *text = g_strdup_printf (
      _ ("The page opened a dialog. Enter accepts it and Escape dismisses it. It says: “%s”"),
      words);

  lanes_lane_set_label (self, LANES_LABEL_ACTIVITY, text);
  if (self->status.state.control != LANES_CONTROL_HUMAN)
    lanes_lane_tell_agent (self, text);
}

static void
drop_link (LanesLane *self)
{
  g_autoptr (LanesLink) link = g_steal_pointer (&self->link);

  if (link == NULL)
    return;
  g_signal_handlers_disconnect_by_data (link, self);
  lanes_link_close (link);
  lanes_lane_emit_changed (self);
}

/* For keys that the VNC server's layout does not have. */
static LANES_SUSPENDS void
type_through_guest (GObject *lane, const char *text)
{
  LanesLane *self = LANES_LANE (lane);
  g_autoptr (LanesLink) link = self->link != NULL ? g_object_ref (self->link) : NULL;

  if (link != NULL)
    lanes_link_type (link, text, self->life, NULL);
}

static LANES_SUSPENDS gboolean
set_up (LanesLane *self, LanesLink *link, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) ports = lanes_gate_dup_host_ports (self->parts.gate);
  g_auto (GStrv) environment = lanes_gate_dup_environment (self->parts.gate);
  LanesDesktopSetup setup = {
    .kind = self->parts.options->kind,
    .width = self->parts.options->width,
    .height = self->parts.options->height,
    .ca_pem = lanes_authority_get_pem (self->parts.authority),
    .environment = (const char *const *) environment,
    .host_ports = (const guint16 *) ports->data,
    .n_host_ports = ports->len,
  };

  return lanes_link_set_up (link, &setup, cancellable, error);
}

static LANES_SUSPENDS LanesLink *
open_link (LanesLane *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GIOStream) wire = NULL;

  if (self->parts.link != NULL)
    return g_steal_pointer (&self->parts.link);
  wire = lanes_backend_open_wire (self->parts.backend, self->parts.id, cancellable, error);
  return wire != NULL ? lanes_link_open (wire, cancellable, error) : NULL;
}

static LANES_SUSPENDS gboolean
connect_guest (LanesLane *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) closed = g_cancellable_new ();
  g_autoptr (LanesLink) link = open_link (self, cancellable, error);

  if (link == NULL)
    return FALSE;

  g_signal_connect_object (link, "proxy-connection", G_CALLBACK (on_proxy_connection), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (link, "closed", G_CALLBACK (g_cancellable_cancel), closed,
                           G_CONNECT_SWAPPED);
  self->setup_is_stale = FALSE;

  /* The reply can be read even if the wire ended right after it. */
  if (!set_up (self, link, cancellable, error) ||
      g_cancellable_set_error_if_cancelled (closed, error))
    {
      lanes_link_close (link);
      return FALSE;
    }

  g_signal_connect_object (link, "restarted", G_CALLBACK (on_restarted), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (link, "dialog", G_CALLBACK (on_dialog), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (link, "closed", G_CALLBACK (drop_link), self, G_CONNECT_SWAPPED);
  self->has_display |= lanes_link_has_display (link);
  self->link = g_steal_pointer (&link);
  return TRUE;
}

static LANES_SUSPENDS GIOStream *
open_vnc (LanesLane *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLink) link = NULL;

  if (self->parts.plan->has_own_screen)
    return lanes_backend_open_screen (self->parts.backend, self->parts.id, cancellable, error);
  link = g_object_ref (self->link);
  return lanes_link_open_vnc (link, cancellable, error);
}

static LANES_SUSPENDS gboolean
connect_screen (LanesLane *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GIOStream) vnc = open_vnc (self, cancellable, error);

  return vnc != NULL && lanes_screen_connect (self->screen, vnc, cancellable, error);
}

static gboolean
lacks_guest (LanesLane *self)
{
  return self->parts.plan->has_guest && self->link == NULL;
}

static gboolean
lacks_screen (LanesLane *self)
{
  return self->has_display && !lanes_screen_is_connected (self->screen);
}

gboolean
lanes_lane_is_connected (LanesLane *self)
{
  return !lacks_guest (self) && !lacks_screen (self);
}

gboolean
lanes_lane_connect (LanesLane *self, GCancellable *cancellable, GError **error)
{
  return (!lacks_guest (self) || connect_guest (self, cancellable, error)) &&
         (!lacks_screen (self) || connect_screen (self, cancellable, error));
}

void
lanes_lane_take_last_look (LanesLane *self)
{
  g_autoptr (GCancellable) moment = lanes_deadline_new (NULL, LAST_FRAME_MS);

  if (!self->frozen && lanes_screen_is_connected (self->screen))
    lanes_screen_refresh (self->screen, moment, NULL);
}

void
lanes_lane_disconnect (LanesLane *self)
{
  lanes_lane_take_last_look (self);
  lanes_screen_disconnect (self->screen);
  drop_link (self);
  lanes_recorder_keep_last_frame (lanes_recorder_for_lane (self));
}

void
lanes_lane_refresh_setup (LanesLane *self)
{
  g_autoptr (GCancellable) deadline = lanes_lane_new_start_deadline (self);
  g_autoptr (LanesLink) link = g_object_ref (self->link);
  g_autoptr (GError) error = NULL;

  self->setup_is_stale = FALSE;
  if (!set_up (self, link, deadline, &error) && !lanes_lane_is_over (self))
    lanes_lane_report (self, error->message);
}

/* An older guest refuses. What is lost with the wire is not sent again, or it might click twice. */
static LANES_SUSPENDS gboolean
inject_through_guest (GObject *owner, const LanesOrder *orders, guint n_orders)
{
  LanesLane *self = LANES_LANE (owner);
  g_autoptr (LanesLink) link = self->link != NULL ? g_object_ref (self->link) : NULL;
  g_autoptr (GCancellable) limit = lanes_lane_new_deadline (self, self->life, INJECT_LIMIT_MS);
  g_autoptr (JsonObject) arguments = json_object_new ();
  JsonArray *events = lanes_json_add_array (arguments, "events");
  g_autoptr (JsonObject) reply = NULL;

  if (link == NULL)
    return FALSE;

  for (const LanesOrder *order = orders; order < orders + n_orders; order++)
    {
      JsonObject *event = json_object_new ();

      if (order->type == LANES_ORDER_KEY)
        {
          json_object_set_int_member (event, "keysym", order->keysym);
          json_object_set_boolean_member (event, "down", order->down);
        }
      else
        {
          json_object_set_int_member (event, "x", order->point.x);
          json_object_set_int_member (event, "y", order->point.y);
          json_object_set_int_member (event, "buttons", order->buttons);
        }
      json_array_add_object_element (events, event);
    }

  reply = lanes_link_ask (link, "inject", arguments, limit, NULL);
  return reply != NULL || g_cancellable_is_cancelled (limit) || link != self->link;
}

static const LanesTypist guest_typist = { type_through_guest, inject_through_guest };

static void
on_ports_changed (LanesLane *self)
{
  self->setup_is_stale = TRUE;
  lanes_lane_emit_changed (self);
}

void
lanes_lane_prepare_connections (LanesLane *self)
{
  g_signal_connect_object (self->parts.gate, "ports-changed", G_CALLBACK (on_ports_changed), self,
                           G_CONNECT_SWAPPED);
  if (self->parts.plan->has_guest)
    lanes_screen_set_typist (self->screen, &guest_typist, G_OBJECT (self));
  self->has_display |= self->parts.plan->has_own_screen;
  lanes_lane_follow_reach (self);
}
