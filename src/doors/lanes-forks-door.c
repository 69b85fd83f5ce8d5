#include "config.h"

/* A lane's Forks interface: forking it, taking its checkpoint and rolling it back. */
#include "lanes-interfaces.h"

#include <glib/gi18n.h>

#include "lanes-checkpoint.h"
#include "lanes-error.h"
#include "lanes-source.h"

#define FLEET_KEY "lanes-fleet"

static LanesOptions *
dup_options (const LanesOptions *common, guint number, guint count, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_copy (common);
  g_autofree char *name =
      common->name != NULL && count > 1 ? g_strdup_printf ("%s-%u", common->name, number) : NULL;

  return name == NULL || lanes_options_set (options, "name", name, error)
             ? g_steal_pointer (&options)
             : NULL;
}

/* All of them, or none. */
static LANES_SUSPENDS GStrv
create_forks (LanesFleet *fleet,
              const LanesOptions *common,
              guint count,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (GPtrArray) forks = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  while (forks->len < count)
    {
      g_autoptr (LanesOptions) options = dup_options (common, forks->len + 1, count, error);
      LanesLane *lane =
          options != NULL ? lanes_fleet_create (fleet, options, cancellable, error) : NULL;

      if (lane == NULL)
        {
          for (guint i = forks->len; i > 0; i--)
            lanes_fleet_remove (fleet, forks->pdata[i - 1], NULL);
          return NULL;
        }
      g_ptr_array_add (forks, lane);
      g_strv_builder_add (names, lanes_lane_get_name (lane));
    }
  return g_strv_builder_end (names);
}

static LANES_SUSPENDS void
fork_lane (LanesBusForks *bus,
           GDBusMethodInvocation *invocation,
           guint count,
           GVariant *variant,
           GError **error,
           LanesLane *lane)
{
  LanesFleet *fleet = g_object_get_data (G_OBJECT (bus), FLEET_KEY);
  g_autoptr (LanesOptions) options = NULL;
  g_autoptr (LanesSource) source = NULL;
  g_auto (GStrv) names = NULL;

  if (count < 1 || count > LANES_MAX_FORKS)
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("Ask for 1 to %d forks at a time."),
                  LANES_MAX_FORKS);
      return;
    }
  if ((options = lanes_options_new_from_variant (variant, error)) == NULL ||
      (source = lanes_source_open (fleet, lanes_lane_get_name (lane), LANES_SOURCE_ONCE, error)) ==
          NULL)
    return;

  lanes_source_point_options (source, options);
  names = create_forks (fleet, options, count, lanes_bus_get_presence (invocation), error);
  if (names != NULL)
    lanes_bus_forks_complete_fork (bus, invocation, (const char *const *) names);
}

static LANES_SUSPENDS void
checkpoint (LanesBusForks *bus, GDBusMethodInvocation *invocation, GError **error, LanesLane *lane)
{
  if (lanes_checkpoint_take (lane, lanes_bus_get_presence (invocation), error))
    lanes_bus_forks_complete_checkpoint (bus, invocation);
}

static LANES_SUSPENDS void
roll_back (LanesBusForks *bus, GDBusMethodInvocation *invocation, GError **error, LanesLane *lane)
{
  if (lanes_checkpoint_roll_back (lane, error))
    lanes_bus_forks_complete_roll_back (bus, invocation);
}

static const LanesBusMethod methods[] = {
  { "handle-fork", G_CALLBACK (fork_lane) },
  { "handle-checkpoint", G_CALLBACK (checkpoint) },
  { "handle-roll-back", G_CALLBACK (roll_back) },
};

static void
update (LanesLane *lane, LanesBusForks *bus)
{
  lanes_bus_forks_set_forked_from (bus, lanes_lane_get_options (lane)->from ?: "");
  lanes_bus_forks_set_checkpoint_time (bus, lanes_checkpoint_get_time (lane));
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

void
lanes_forks_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane)
{
  g_autoptr (LanesBusForks) bus = lanes_bus_forks_skeleton_new ();

  g_object_set_data (G_OBJECT (bus), FLEET_KEY, lanes_owner_door_get_fleet (door));
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (lane));
  update (lane, bus);
  g_signal_connect_object (lane, "changed", G_CALLBACK (update), bus, 0);
  lanes_bus_object_skeleton_set_forks (object, bus);
}
