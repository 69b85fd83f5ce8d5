#include "config.h"

/* The methods of a lane with which a person takes it over. */
#include "lanes-interfaces.h"

#include "lanes-takeover.h"

static LANES_SUSPENDS void
take_over (LanesBusLane *bus, GDBusMethodInvocation *invocation, GError **error, LanesLane *lane)
{
  g_autoptr (LanesTakeover) takeover = NULL;

  if (!g_set_object (&takeover,
                     lanes_takeover_begin (lane, lanes_bus_get_presence (invocation), error)))
    return;
  lanes_lane_commit (lane);
  lanes_bus_lane_complete_take_over (bus, invocation, lanes_takeover_get_lease (takeover));
}

static LANES_SUSPENDS void
hand_back (LanesBusLane *bus,
           GDBusMethodInvocation *invocation,
           const char *lease,
           const char *note,
           GError **error,
           LanesLane *lane)
{
  g_autoptr (LanesTakeover) takeover = lanes_takeover_find (lane, lease, error);

  if (takeover != NULL && lanes_takeover_hand_back (takeover, note, error))
    lanes_bus_lane_complete_hand_back (bus, invocation);
}

static LANES_SUSPENDS void
send_pointer (LanesBusLane *bus,
              GDBusMethodInvocation *invocation,
              const char *lease,
              int x,
              int y,
              guint buttons,
              GError **error,
              LanesLane *lane)
{
  g_autoptr (LanesTakeover) takeover = lanes_takeover_find (lane, lease, error);

  if (takeover != NULL &&
      lanes_takeover_send_pointer (takeover, (LanesPoint){ x, y }, buttons, error))
    lanes_bus_lane_complete_send_pointer (bus, invocation);
}

static LANES_SUSPENDS void
send_key (LanesBusLane *bus,
          GDBusMethodInvocation *invocation,
          const char *lease,
          guint keysym,
          gboolean down,
          GError **error,
          LanesLane *lane)
{
  g_autoptr (LanesTakeover) takeover = lanes_takeover_find (lane, lease, error);

  if (takeover != NULL && lanes_takeover_send_key (takeover, keysym, down, error))
    lanes_bus_lane_complete_send_key (bus, invocation);
}

static LANES_SUSPENDS void
send_text (LanesBusLane *bus,
           GDBusMethodInvocation *invocation,
           const char *lease,
           const char *text,
           GError **error,
           LanesLane *lane)
{
  g_autoptr (LanesTakeover) takeover = lanes_takeover_find (lane, lease, error);

  if (takeover != NULL && lanes_takeover_send_text (takeover, text, error))
    lanes_bus_lane_complete_send_text (bus, invocation);
}

static LANES_SUSPENDS void
release_input (LanesBusLane *bus,
               GDBusMethodInvocation *invocation,
               const char *lease,
               GError **error,
               LanesLane *lane)
{
  g_autoptr (LanesTakeover) takeover = lanes_takeover_find (lane, lease, error);

  if (takeover != NULL && lanes_takeover_release_input (takeover, error))
    lanes_bus_lane_complete_release_input (bus, invocation);
}

/* One signal for each reading, so that a lane that changes its cursor without end floods nobody. */
static void
on_cursor_changed (LanesScreen *screen, LanesBusLane *bus)
{
  g_signal_handlers_disconnect_by_func (screen, on_cursor_changed, bus);
  lanes_bus_lane_emit_cursor_changed (bus);
}

static void
read_cursor (LanesBusLane *bus, GDBusMethodInvocation *invocation, GError **error, LanesLane *lane)
{
  LanesScreen *screen = lanes_lane_get_screen (lane);
  const LanesCursor *cursor = lanes_screen_get_cursor (screen);
  GVariant *pixels =
      g_variant_new_fixed_array (G_VARIANT_TYPE_UINT32, cursor->pixels,
                                 (gsize) cursor->width * cursor->height, sizeof (guint32));

  g_signal_handlers_disconnect_by_func (screen, on_cursor_changed, bus);
  g_signal_connect_object (screen, "cursor-changed", G_CALLBACK (on_cursor_changed), bus, 0);
  lanes_bus_lane_complete_read_cursor (bus, invocation,
                                       g_variant_new ("(uuuu@au)", cursor->width, cursor->height,
                                                      cursor->hot_x, cursor->hot_y, pixels));
}

static const LanesBusMethod methods[] = {
  { "handle-take-over", G_CALLBACK (take_over) },
  { "handle-hand-back", G_CALLBACK (hand_back) },
  { "handle-send-pointer", G_CALLBACK (send_pointer) },
  { "handle-send-key", G_CALLBACK (send_key) },
  { "handle-send-text", G_CALLBACK (send_text) },
  { "handle-release-input", G_CALLBACK (release_input) },
  { "handle-read-cursor", G_CALLBACK (read_cursor) },
};

void
lanes_takeover_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane)
{
  lanes_bus_serve (
      G_DBUS_INTERFACE_SKELETON (lanes_bus_object_peek_lane (LANES_BUS_OBJECT (object))), methods,
      G_N_ELEMENTS (methods), G_OBJECT (lane));
}
