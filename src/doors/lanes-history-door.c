#include "config.h"

/* The owner door's side of the history: past lanes, outlines, frames and the size limit. */
#include "lanes-interfaces.h"

#define MAX_ROWS 1000

static LANES_SUSPENDS void
set_limit (LanesBusHistory *bus,
           GDBusMethodInvocation *invocation,
           guint64 bytes,
           GError **error,
           LanesHistory *history)
{
  if (lanes_history_set_limit (history, bytes, error))
    lanes_bus_history_complete_set_limit (bus, invocation);
}

static LANES_SUSPENDS void
list_lanes (LanesBusHistory *bus,
            GDBusMethodInvocation *invocation,
            const char *lane,
            guint limit,
            GError **error,
            LanesHistory *history)
{
  g_auto (GStrv) lanes = lanes_history_list_lanes (history, *lane != '\0' ? lane : NULL,
                                                   MIN (limit, 100 * MAX_ROWS), error);

  if (lanes != NULL)
    lanes_bus_history_complete_list_lanes (bus, invocation, (const char *const *) lanes);
}

static LANES_SUSPENDS void
read_outline (LanesBusHistory *bus,
              GDBusMethodInvocation *invocation,
              const char *lane_id,
              gboolean steps_only,
              gint64 first,
              guint limit,
              GError **error,
              LanesHistory *history)
{
  g_auto (GStrv) events =
      lanes_history_read_outline (history, lane_id, steps_only ? LANES_BY_STEP : LANES_BY_POSITION,
                                  first, MIN (limit, MAX_ROWS), error);

  if (events != NULL)
    lanes_bus_history_complete_read_outline (bus, invocation, (const char *const *) events);
}

static LANES_SUSPENDS void
read_frame (LanesBusHistory *bus,
            GDBusMethodInvocation *invocation,
            const char *lane_id,
            gint64 frame,
            GError **error,
            LanesHistory *history)
{
  g_autoptr (GBytes) picture = lanes_history_read_frame (history, lane_id, frame, error);

  if (picture != NULL)
    lanes_bus_history_complete_read_frame (
        bus, invocation, g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, picture, TRUE));
}

static LANES_SUSPENDS void
measure (LanesBusHistory *bus,
         GDBusMethodInvocation *invocation,
         GError **error,
         LanesHistory *history)
{
  LanesHistorySize size = lanes_history_measure (history);

  lanes_bus_history_complete_measure (bus, invocation, size.used, size.limit);
}

static const LanesBusMethod methods[] = {
  { "handle-measure", G_CALLBACK (measure) },
  { "handle-set-limit", G_CALLBACK (set_limit) },
  { "handle-list-lanes", G_CALLBACK (list_lanes) },
  { "handle-read-outline", G_CALLBACK (read_outline) },
  { "handle-read-frame", G_CALLBACK (read_frame) },
};

void
lanes_history_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  g_autoptr (LanesBusHistory) bus = lanes_bus_history_skeleton_new ();

  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (lanes_fleet_get_history (lanes_owner_door_get_fleet (door))));
  lanes_bus_object_skeleton_set_history (root, bus);
}
