#include "config.h"

/* A lane's claim on the budget, and the warm pool. */
#include "lanes-interfaces.h"

static LanesLane *
lane_of (LanesBusClaim *bus)
{
  return g_object_get_data (G_OBJECT (bus), "lanes-lane");
}

static void
move_to_front (LanesBusClaim *bus,
               GDBusMethodInvocation *invocation,
               GError **error,
               LanesAdmission *admission)
{
  if (lanes_admission_move_to_front (admission, lane_of (bus), error))
    lanes_bus_claim_complete_move_to_front (bus, invocation);
}

static LANES_SUSPENDS void
give_memory (LanesBusClaim *bus,
             GDBusMethodInvocation *invocation,
             guint64 bytes,
             GError **error,
             LanesAdmission *admission)
{
  if (lanes_admission_give_memory (admission, lane_of (bus), bytes, error))
    lanes_bus_claim_complete_give_memory (bus, invocation);
}

static const LanesBusMethod claim_methods[] = {
  { "handle-move-to-front", G_CALLBACK (move_to_front) },
  { "handle-give-memory", G_CALLBACK (give_memory) },
};

static void
update_claim (LanesLane *lane, LanesBusClaim *bus)
{
  lanes_bus_claim_set_offered_bytes (
      bus, lanes_lane_is_over (lane) ? 0 : lanes_lane_get_status (lane)->memory_offered);
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

void
lanes_claim_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane)
{
  g_autoptr (LanesBusClaim) bus = lanes_bus_claim_skeleton_new ();

  g_object_set_data_full (G_OBJECT (bus), "lanes-lane", g_object_ref (lane), g_object_unref);
  g_signal_connect_object (lane, "changed", G_CALLBACK (update_claim), bus, 0);
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), claim_methods, G_N_ELEMENTS (claim_methods),
                   G_OBJECT (lanes_fleet_get_admission (lanes_owner_door_get_fleet (door))));
  lanes_bus_object_skeleton_set_claim (object, bus);
}

static LANES_SUSPENDS void
set_pool (LanesBusPool *bus,
          GDBusMethodInvocation *invocation,
          const char *image,
          const char *tier,
          const char *kind,
          guint count,
          GError **error,
          LanesFleet *fleet)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();

  if ((*image == '\0' || lanes_options_set (options, "image", image, error)) &&
      lanes_options_set (options, "tier", tier, error) &&
      lanes_options_set (options, "kind", kind, error) &&
      lanes_fleet_keep_warm (
          fleet, &(LanesPoolWish){ options->image, options->tier, options->kind, count }, error))
    lanes_bus_pool_complete_set (bus, invocation);
}

static const LanesBusMethod pool_methods[] = {
  { "handle-set", G_CALLBACK (set_pool) },
};

static void
update_pool (LanesPool *pool, LanesBusPool *bus)
{
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sssuus)"));
  GPtrArray *stocks = lanes_pool_get_stocks (pool);

  for (guint i = 0; i < stocks->len; i++)
    {
      const LanesStock *stock = stocks->pdata[i];

      g_variant_builder_add (&rows, "(sssuus)", stock->wish.image,
                             lanes_enum_to_nick (LANES_TYPE_TIER, (int) stock->wish.tier),
                             lanes_enum_to_nick (LANES_TYPE_KIND, (int) stock->wish.kind),
                             stock->wish.count, stock->n_ready,
                             stock->problem != NULL ? stock->problem : "");
    }
  lanes_bus_pool_set_stocks (bus, g_variant_builder_end (&rows));
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

void
lanes_pool_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  g_autoptr (LanesBusPool) bus = lanes_bus_pool_skeleton_new ();
  LanesFleet *fleet = lanes_owner_door_get_fleet (door);

  update_pool (lanes_fleet_get_pool (fleet), bus);
  g_signal_connect_object (lanes_fleet_get_pool (fleet), "changed", G_CALLBACK (update_pool), bus,
                           0);
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), pool_methods, G_N_ELEMENTS (pool_methods),
                   G_OBJECT (fleet));
  lanes_bus_object_skeleton_set_pool (root, bus);
}
