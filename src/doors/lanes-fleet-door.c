#include "config.h"

#include "lanes-interfaces.h"

#include <gio/gunixfdlist.h>

#include "lanes-backends.h"
#include "lanes-mcp-stream.h"
#include "lanes-stream.h"

#define MAX_EVENTS 1000

/* Well below what one D-Bus message can carry. */
#define MAX_PAGE_BYTES ((gsize) 16 * 1024 * 1024)

static LanesFleet *
fleet_of (LanesOwnerDoor *door)
{
  return lanes_owner_door_get_fleet (door);
}

static LANES_SUSPENDS void
create_lane (LanesBusFleet *bus,
             GDBusMethodInvocation *invocation,
             GVariant *variant,
             GError **error,
             LanesOwnerDoor *door)
{
  g_autoptr (LanesOptions) options = lanes_options_new_from_variant (variant, error);
  g_autoptr (LanesLane) lane = options != NULL
                                   ? lanes_fleet_create (fleet_of (door), options,
                                                         lanes_bus_get_presence (invocation), error)
                                   : NULL;

  if (lane == NULL)
    return;
  lanes_lane_commit (lane);
  lanes_bus_fleet_complete_create_lane (bus, invocation, lanes_lane_get_name (lane));
}

static LANES_SUSPENDS void
plan_lane (LanesBusFleet *bus,
           GDBusMethodInvocation *invocation,
           GVariant *variant,
           GError **error,
           LanesOwnerDoor *door)
{
  static const char *const none[] = { NULL };
  g_autoptr (LanesOptions) options = lanes_options_new_from_variant (variant, error);
  g_autoptr (LanesPlan) plan =
      options != NULL
          ? lanes_fleet_plan (fleet_of (door), options, lanes_bus_get_presence (invocation), error)
          : NULL;

  if (plan != NULL)
    lanes_bus_fleet_complete_plan_lane (bus, invocation, plan->memory_expected,
                                        plan->caveats != NULL ? (const char *const *) plan->caveats
                                                              : none);
}

static LANES_SUSPENDS void
set_budget (LanesBusFleet *bus,
            GDBusMethodInvocation *invocation,
            guint64 bytes,
            GError **error,
            LanesOwnerDoor *door)
{
  if (lanes_fleet_set_budget (fleet_of (door), bytes, error))
    lanes_bus_fleet_complete_set_budget (bus, invocation);
}

/* Takes @access, which may be NULL after an error. */
static void
reply_with_mcp (GDBusMethodInvocation *invocation, LanesAccess *access, GError **error)
{
  g_autoptr (LanesAccess) taken = access;
  g_autoptr (GUnixFDList) fds = NULL;
  g_autoptr (GIOStream) stream = NULL;
  int peer;

  if (taken == NULL || (stream = lanes_stream_new_pair (&peer, error)) == NULL)
    return;

  fds = g_unix_fd_list_new_from_array (&peer, 1);
  lanes_mcp_serve_socket (G_SOCKET_CONNECTION (stream), taken);
  g_dbus_method_invocation_return_value_with_unix_fd_list (invocation, g_variant_new ("(h)", 0),
                                                           fds);
}

static LANES_SUSPENDS LanesAccess *
new_client_access (LanesOwnerDoor *door, GVariant *variant, guint max_lanes, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new_from_variant (variant, error);

  return options != NULL ? lanes_access_new_for_client (fleet_of (door), options, max_lanes, error)
                         : NULL;
}

static LANES_SUSPENDS void
open_mcp_fleet (LanesBusFleet *bus,
                GDBusMethodInvocation *invocation,
                GUnixFDList *fds,
                guint max_lanes,
                GVariant *variant,
                const char *agent,
                const char *base_url,
                const char *folder,
                GStrv environment,
                GError **error,
                LanesOwnerDoor *door)
{
  LanesAccess *access = new_client_access (door, variant, MAX (max_lanes, 1), error);
  LanesWorkers workers = { lanes_owner_door_get_runs (door), (char *) agent,
                           *base_url != '\0' ? (char *) base_url : NULL, (char *) folder,
                           environment };

  if (access != NULL && *agent != '\0')
    lanes_access_set_workers (access, &workers);
  reply_with_mcp (invocation, access, error);
}

static LANES_SUSPENDS void
open_mcp (LanesBusFleet *bus,
          GDBusMethodInvocation *invocation,
          GUnixFDList *fds,
          const char *name,
          GVariant *variant,
          GError **error,
          LanesOwnerDoor *door)
{
  LanesLane *lane;

  if (*name == '\0')
    reply_with_mcp (invocation, new_client_access (door, variant, 0, error), error);
  else if ((lane = lanes_fleet_find (fleet_of (door), name, error)) != NULL)
    reply_with_mcp (invocation, lanes_access_new_for_lane (lane), error);
}

static LANES_SUSPENDS void
read_history (LanesBusFleet *bus,
              GDBusMethodInvocation *invocation,
              const char *lane,
              gint64 after,
              guint limit,
              GError **error,
              LanesOwnerDoor *door)
{
  g_auto (GStrv) events = lanes_history_read (lanes_fleet_get_history (fleet_of (door)), lane,
                                              after, MIN (limit, MAX_EVENTS), error);

  g_autoptr (GPtrArray) page = g_ptr_array_new ();
  gsize size = 0;

  if (events == NULL)
    return;
  for (gsize i = 0; events[i] != NULL && size < MAX_PAGE_BYTES; size += strlen (events[i++]))
    g_ptr_array_add (page, events[i]);
  g_ptr_array_add (page, NULL);
  lanes_bus_fleet_complete_read_history (bus, invocation, (const char *const *) page->pdata);
}

static LANES_SUSPENDS void
diagnose (LanesBusFleet *bus,
          GDBusMethodInvocation *invocation,
          GError **error,
          LanesOwnerDoor *door)
{
  g_autoptr (GPtrArray) findings = lanes_findings_new ();

  for (LanesTier tier = LANES_TIER_CONTAINER; tier <= LANES_TIER_VM; tier++)
    lanes_backend_probe (lanes_backend_for_tier (tier), findings,
                         lanes_bus_get_presence (invocation));

  lanes_bus_fleet_complete_diagnose (bus, invocation, lanes_findings_to_variant (findings));
}

static LANES_SUSPENDS void
shut_down (LanesBusFleet *bus,
           GDBusMethodInvocation *invocation,
           GError **error,
           LanesOwnerDoor *door)
{
  lanes_runs_close (lanes_owner_door_get_runs (door));
  if (lanes_fleet_close (fleet_of (door), error))
    lanes_bus_fleet_complete_shutdown (bus, invocation);
  lanes_owner_door_request_shutdown (door);
}

static const LanesBusMethod methods[] = {
  { "handle-create-lane", G_CALLBACK (create_lane) },
  { "handle-plan-lane", G_CALLBACK (plan_lane) },
  { "handle-set-budget", G_CALLBACK (set_budget) },
  { "handle-open-mcp", G_CALLBACK (open_mcp) },
  { "handle-open-mcp-fleet", G_CALLBACK (open_mcp_fleet) },
  { "handle-read-history", G_CALLBACK (read_history) },
  { "handle-diagnose", G_CALLBACK (diagnose) },
  { "handle-shutdown", G_CALLBACK (shut_down) },
};

static void
update (LanesAdmission *admission, LanesBusFleet *bus)
{
  const LanesAccount *memory = lanes_admission_get_account (admission);

  lanes_bus_fleet_set_budget_bytes (bus, memory->budget);
  lanes_bus_fleet_set_committed_bytes (bus, memory->committed);
  lanes_bus_fleet_set_used_bytes (bus, memory->used);
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

void
lanes_fleet_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  g_autoptr (LanesBusFleet) bus = lanes_bus_fleet_skeleton_new ();
  LanesFleet *fleet = fleet_of (door);

  lanes_bus_fleet_set_version (bus, PACKAGE_VERSION);
  update (lanes_fleet_get_admission (fleet), bus);
  g_signal_connect_object (lanes_fleet_get_admission (fleet), "changed", G_CALLBACK (update), bus,
                           0);
  g_signal_connect_object (lanes_fleet_get_history (fleet), "recorded",
                           G_CALLBACK (lanes_bus_fleet_emit_history_grew), bus, G_CONNECT_SWAPPED);

  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (door));
  lanes_bus_object_skeleton_set_fleet (root, bus);
}
