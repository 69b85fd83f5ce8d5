#include "config.h"

/* A lane's picture on the owner door. */
#include "lanes-interfaces.h"

#include <gio/gunixfdlist.h>
#include <glib/gi18n.h>

#include "lanes-audience.h"
#include "lanes-error.h"

static void
hand_out (GDBusMethodInvocation *invocation, const LanesFramebuffer *frame, GError **error)
{
  g_autoptr (GUnixFDList) fds = g_unix_fd_list_new ();

  if (frame == NULL)
    lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("The lane has no picture to show."));
  else if (g_unix_fd_list_append (fds, frame->fd, error) == 0)
    g_dbus_method_invocation_return_value_with_unix_fd_list (
        invocation, g_variant_new ("(huu)", 0, frame->width, frame->height), fds);
}

static void
open_screen (LanesBusLane *bus,
             GDBusMethodInvocation *invocation,
             GUnixFDList *given,
             GError **error,
             LanesAudience *audience)
{
  hand_out (invocation, lanes_audience_get_frame (audience), error);
}

static void
open_thumbnail (LanesBusLane *bus,
                GDBusMethodInvocation *invocation,
                GUnixFDList *given,
                GError **error,
                LanesAudience *audience)
{
  hand_out (invocation, lanes_audience_get_thumbnail (audience), error);
}

static void
watch_thumbnail (LanesBusLane *bus,
                 GDBusMethodInvocation *invocation,
                 guint frame_rate,
                 guint16 width,
                 guint16 height,
                 GError **error,
                 LanesAudience *audience)
{
  GCancellable *presence = lanes_bus_get_presence (invocation);

  if (g_cancellable_set_error_if_cancelled (presence, error))
    return;
  lanes_audience_set_viewing (audience, presence, (LanesViewing){ frame_rate, { width, height } });
  g_dbus_method_invocation_return_value (invocation, NULL);
}

static void
watch (LanesBusLane *bus,
       GDBusMethodInvocation *invocation,
       guint frame_rate,
       GError **error,
       LanesAudience *audience)
{
  watch_thumbnail (bus, invocation, frame_rate, 0, 0, error, audience);
}

static const LanesBusMethod methods[] = {
  { "handle-open-screen", G_CALLBACK (open_screen) },
  { "handle-open-thumbnail", G_CALLBACK (open_thumbnail) },
  { "handle-watch", G_CALLBACK (watch) },
  { "handle-watch-thumbnail", G_CALLBACK (watch_thumbnail) },
};

static void
on_screen_replaced (LanesBusLane *bus)
{
  lanes_bus_lane_set_screen_serial (bus, lanes_bus_lane_get_screen_serial (bus) + 1);
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

static void
on_thumbnail_replaced (LanesAudience *audience, LanesBusLane *bus)
{
  lanes_bus_lane_set_thumbnail_serial (bus, lanes_audience_get_thumbnail (audience) != NULL
                                                ? lanes_bus_lane_get_thumbnail_serial (bus) + 1
                                                : 0);
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

void
lanes_screen_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane)
{
  LanesBusLane *bus = lanes_bus_object_peek_lane (LANES_BUS_OBJECT (object));
  LanesScreen *screen = lanes_lane_get_screen (lane);
  LanesAudience *audience = lanes_audience_new (lane);

  g_object_set_data_full (G_OBJECT (bus), "lanes-audience", audience, g_object_unref);
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (audience));

  lanes_bus_lane_set_screen_serial (bus, lanes_screen_get_frame (screen) != NULL);
  g_signal_connect_object (screen, "damaged", G_CALLBACK (lanes_bus_lane_emit_damaged), bus,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (screen, "replaced", G_CALLBACK (on_screen_replaced), bus,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (audience, "thumbnail-damaged",
                           G_CALLBACK (lanes_bus_lane_emit_thumbnail_damaged), bus,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (audience, "thumbnail-replaced", G_CALLBACK (on_thumbnail_replaced), bus,
                           0);
}
