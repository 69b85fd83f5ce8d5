#include "config.h"

#include "lanes-interfaces.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-hosts.h"

static GVariant *
describe (LanesHost *host)
{
  static const char *const states[] = {
    [LANES_HOST_IDLE] = "idle",
    [LANES_HOST_CONNECTED] = "connected",
    [LANES_HOST_DISCONNECTED] = "disconnected",
  };
  const char *const tiers[] = { "container", lanes_host_is_cluster (host) ? NULL : "microvm",
                                NULL };
  g_auto (GVariantDict) keys = G_VARIANT_DICT_INIT (NULL);

  g_variant_dict_insert (&keys, "name", "s", lanes_host_get_name (host));
  g_variant_dict_insert (&keys, "url", "s", lanes_host_get_url (host));
  g_variant_dict_insert (&keys, "state", "s", states[lanes_host_get_state (host)]);
  g_variant_dict_insert (&keys, "problem", "s", lanes_host_get_problem (host) ?: "");
  g_variant_dict_insert (&keys, "lanes", "u", lanes_host_count_holdings (host, LANES_HOLDING_LANE));
  g_variant_dict_insert (&keys, "budget_bytes", "t", lanes_host_get_budget (host));
  g_variant_dict_insert (&keys, "tiers", "^as", tiers);
  return g_variant_dict_end (&keys);
}

static void
list (LanesBusHosts *bus, GDBusMethodInvocation *invocation, GError **error, LanesFleet *fleet)
{
  g_auto (GVariantBuilder) rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));
  GPtrArray *hosts = lanes_hosts_list (lanes_hosts_get_default (), error);

  if (hosts == NULL)
    return;
  for (guint i = 0; i < hosts->len; i++)
    g_variant_builder_add_value (&rows, describe (hosts->pdata[i]));
  lanes_bus_hosts_complete_list (bus, invocation, g_variant_builder_end (&rows));
}

static LANES_SUSPENDS void
add (LanesBusHosts *bus,
     GDBusMethodInvocation *invocation,
     const char *name,
     const char *url,
     GVariant *settings,
     GError **error,
     LanesFleet *fleet)
{
  g_autoptr (GPtrArray) findings = lanes_hosts_add (lanes_hosts_get_default (), name, url, settings,
                                                    lanes_bus_get_presence (invocation), error);

  if (findings != NULL)
    lanes_bus_hosts_complete_add (bus, invocation, lanes_findings_to_variant (findings));
}

static LANES_SUSPENDS void
check (LanesBusHosts *bus,
       GDBusMethodInvocation *invocation,
       const char *name,
       GError **error,
       LanesFleet *fleet)
{
  LanesHost *found = lanes_hosts_find (lanes_hosts_get_default (), name, error);
  g_autoptr (LanesHost) host = found != NULL ? g_object_ref (found) : NULL;
  g_autoptr (GPtrArray) findings =
      host != NULL ? lanes_host_check (host, lanes_bus_get_presence (invocation)) : NULL;

  if (findings != NULL)
    lanes_bus_hosts_complete_check (bus, invocation, lanes_findings_to_variant (findings));
}

static void
set_budget (LanesBusHosts *bus,
            GDBusMethodInvocation *invocation,
            const char *name,
            guint64 bytes,
            GError **error,
            LanesFleet *fleet)
{
  if (!lanes_hosts_set_budget (lanes_hosts_get_default (), name, bytes, error))
    return;
  lanes_admission_set_host_budget (lanes_fleet_get_admission (fleet), name, bytes);
  lanes_bus_hosts_complete_set_budget (bus, invocation);
}

/* One that is still queued is nothing to the host yet. */
static gboolean
check_unwanted (LanesFleet *fleet, const char *name, GError **error)
{
  return !lanes_admission_has_lanes_for (lanes_fleet_get_admission (fleet), name) ||
         lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("The host “%s” has lanes. Remove them first with “lanes rm”."), name);
}

static LANES_SUSPENDS void
remove_host (LanesBusHosts *bus,
             GDBusMethodInvocation *invocation,
             const char *name,
             GError **error,
             LanesFleet *fleet)
{
  if (check_unwanted (fleet, name, error) &&
      lanes_hosts_remove (lanes_hosts_get_default (), name, error))
    lanes_bus_hosts_complete_remove (bus, invocation);
}

void
lanes_hosts_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  static const LanesBusMethod methods[] = {
    { "handle-list", G_CALLBACK (list) },          { "handle-add", G_CALLBACK (add) },
    { "handle-check", G_CALLBACK (check) },        { "handle-set-budget", G_CALLBACK (set_budget) },
    { "handle-remove", G_CALLBACK (remove_host) },
  };
  g_autoptr (LanesBusHosts) bus = lanes_bus_hosts_skeleton_new ();

  g_signal_connect_object (lanes_hosts_get_default (), "changed",
                           G_CALLBACK (lanes_bus_hosts_emit_list_changed), bus, G_CONNECT_SWAPPED);
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (lanes_owner_door_get_fleet (door)));
  lanes_bus_object_skeleton_set_hosts (root, bus);
}
