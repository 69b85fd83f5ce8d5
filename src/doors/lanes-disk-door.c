#include "config.h"

/* What is on disk, and cleaning up. */
#include "lanes-interfaces.h"

#include "lanes-disk-use.h"

static LANES_SUSPENDS void
measure (LanesBusDisk *bus, GDBusMethodInvocation *invocation, GError **error, LanesFleet *fleet)
{
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sst)"));
  g_autoptr (GArray) uses = lanes_disk_measure (fleet);

  for (guint i = 0; i < uses->len; i++)
    {
      const LanesDiskUse *use = &g_array_index (uses, LanesDiskUse, i);

      g_variant_builder_add (&rows, "(sst)", use->type, use->name != NULL ? use->name : "",
                             use->bytes);
    }
  lanes_bus_disk_complete_measure (bus, invocation, g_variant_builder_end (&rows));
}

static LANES_SUSPENDS void
clean (LanesBusDisk *bus, GDBusMethodInvocation *invocation, GError **error, LanesFleet *fleet)
{
  lanes_bus_disk_complete_clean (bus, invocation, lanes_disk_clean ());
}

static const LanesBusMethod methods[] = {
  { "handle-measure", G_CALLBACK (measure) },
  { "handle-clean", G_CALLBACK (clean) },
};

void
lanes_disk_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  g_autoptr (LanesBusDisk) bus = lanes_bus_disk_skeleton_new ();

  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (lanes_owner_door_get_fleet (door)));
  lanes_bus_object_skeleton_set_disk (root, bus);
}
