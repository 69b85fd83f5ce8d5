#include "config.h"

#include "lanes-owner-door.h"

#include <unistd.h>

#include "lanes-access.h"
#include "lanes-bus-objects.h"
#include "lanes-deadline.h"
#include "lanes-interfaces.h"

#define ROOT_PATH "/io/github/agentlanes/Lanes"
#define FLUSH_PATIENCE_MS 2000

/* clang-format off */
static void (*const root_interfaces[]) (LanesOwnerDoor *, LanesBusObjectSkeleton *) = {
  lanes_fleet_door_export,
  lanes_pool_door_export,
  lanes_disk_door_export,
  lanes_runs_door_export,
  lanes_history_door_export,
  lanes_policy_files_door_export,
  lanes_images_door_export,
  lanes_hosts_door_export,
  lanes_gate_door_export,
};

static void (*const lane_interfaces[]) (LanesOwnerDoor *, LanesBusObjectSkeleton *, LanesLane *) = {
  lanes_lane_door_export,
  lanes_claim_door_export,
  lanes_gate_door_export_lane,
  lanes_screen_door_export,
  lanes_takeover_door_export,
  lanes_agent_interface_export,
  lanes_files_door_export,
  lanes_forks_door_export,
};
/* clang-format on */

struct _LanesOwnerDoor
{
  GObject parent_instance;
  LanesFleet *fleet;
  LanesAgentDoor *agent_door;
  LanesRuns *runs;
  GDBusServer *server;
  LanesBusObjects *objects;
  GPtrArray *mirrors;
  guint64 last_serial;
};

/* The objects that stand for the items of one list, in its order. */
typedef struct
{
  LanesOwnerDoor *door;
  char *folder;
  GListModel *items;
  GPtrArray *objects;
  LanesExportFunc export;
} Mirror;

G_DEFINE_FINAL_TYPE (LanesOwnerDoor, lanes_owner_door, G_TYPE_OBJECT)

enum
{
  CHANGED,
  SHUTDOWN_REQUESTED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
mirror_free (Mirror *mirror)
{
  g_signal_handlers_disconnect_by_data (mirror->items, mirror);
  g_object_unref (mirror->items);
  g_ptr_array_unref (mirror->objects);
  g_free (mirror->folder);
  g_free (mirror);
}

static void
lanes_owner_door_finalize (GObject *object)
{
  LanesOwnerDoor *self = LANES_OWNER_DOOR (object);

  g_ptr_array_unref (self->mirrors);
  lanes_bus_objects_free (self->objects);
  g_clear_object (&self->server);
  g_object_unref (self->runs);
  g_object_unref (self->agent_door);
  g_object_unref (self->fleet);
  G_OBJECT_CLASS (lanes_owner_door_parent_class)->finalize (object);
}

static void
lanes_owner_door_class_init (LanesOwnerDoorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_owner_door_finalize;

  signals[CHANGED] = g_signal_new ("changed", LANES_TYPE_OWNER_DOOR, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 0);
  signals[SHUTDOWN_REQUESTED] =
      g_signal_new ("shutdown-requested", LANES_TYPE_OWNER_DOOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                    NULL, G_TYPE_NONE, 0);
}

static void
lanes_owner_door_init (LanesOwnerDoor *self)
{
  self->objects = lanes_bus_objects_new (ROOT_PATH);
  self->mirrors = g_ptr_array_new_with_free_func ((GDestroyNotify) mirror_free);
}

static void
on_items_changed (GListModel *items, guint position, guint removed, guint added, Mirror *mirror)
{
  for (guint i = 0; i < removed; i++)
    lanes_bus_objects_remove_object (mirror->door->objects,
                                     g_ptr_array_remove_index (mirror->objects, position));

  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (GObject) item = g_list_model_get_item (items, i);
      g_autofree char *path = g_strdup_printf (ROOT_PATH "/%s/%" G_GUINT64_FORMAT, mirror->folder,
                                               ++mirror->door->last_serial);
      g_autoptr (LanesBusObjectSkeleton) object = lanes_bus_object_skeleton_new (path);

      mirror->export(mirror->door, object, item);
      g_ptr_array_insert (mirror->objects, (int) i, object);
      lanes_bus_objects_add_object (mirror->door->objects, G_DBUS_OBJECT (object));
    }
}

void
lanes_owner_door_mirror (LanesOwnerDoor *self,
                         const char *folder,
                         GListModel *items,
                         LanesExportFunc export)
{
  Mirror *mirror = g_new (Mirror, 1);

  *mirror = (Mirror){ self, g_strdup (folder), g_object_ref (items), g_ptr_array_new (), export };
  g_ptr_array_add (self->mirrors, mirror);
  g_signal_connect (items, "items-changed", G_CALLBACK (on_items_changed), mirror);
  on_items_changed (items, 0, 0, g_list_model_get_n_items (items), mirror);
}

static void
export_lane (LanesOwnerDoor *self, LanesBusObjectSkeleton *object, GObject *lane)
{
  g_autoptr (LanesBusLane) bus = lanes_bus_lane_skeleton_new ();

  lanes_bus_lane_set_serial (bus, self->last_serial);
  lanes_bus_object_skeleton_set_lane (object, bus);
  for (gsize i = 0; i < G_N_ELEMENTS (lane_interfaces); i++)
    lane_interfaces[i](self, object, LANES_LANE (lane));
}

static void
on_closed (GDBusConnection *connection, gboolean vanished, GError *error, LanesOwnerDoor *self)
{
  lanes_bus_objects_remove_peer (self->objects, connection);
  g_signal_emit (self, signals[CHANGED], 0);
}

static gboolean
on_new_connection (LanesOwnerDoor *self, GDBusConnection *connection)
{
  /* It may have closed between its greeting, on another thread, and now. */
  if (g_dbus_connection_is_closed (connection))
    return FALSE;

  lanes_bus_objects_add_peer (self->objects, connection);
  g_signal_connect_object (connection, "closed", G_CALLBACK (on_closed), self, 0);
  g_signal_emit (self, signals[CHANGED], 0);
  return TRUE;
}

static gboolean
allow_mechanism (GDBusAuthObserver *observer, const char *mechanism)
{
  return g_str_equal (mechanism, "EXTERNAL");
}

static GDBusServer *
listen_on (const char *socket_path, GError **error)
{
  g_autoptr (GDBusAuthObserver) observer = g_dbus_auth_observer_new ();
  g_autofree char *escaped = g_dbus_address_escape_value (socket_path);
  g_autofree char *address = g_strconcat ("unix:path=", escaped, NULL);
  g_autofree char *guid = g_dbus_generate_guid ();

  g_signal_connect (observer, "allow-mechanism", G_CALLBACK (allow_mechanism), NULL);
  unlink (socket_path);
  return g_dbus_server_new_sync (address, G_DBUS_SERVER_FLAGS_AUTHENTICATION_REQUIRE_SAME_USER,
                                 guid, observer, NULL, error);
}

static GStrv
open_port (GObject *agent_door, LanesLane *lane, GError **error)
{
  return lanes_agent_door_open_port (LANES_AGENT_DOOR (agent_door), lane, error);
}

LanesOwnerDoor *
lanes_owner_door_open (const char *socket_path,
                       LanesFleet *fleet,
                       LanesAgentDoor *agent_door,
                       GError **error)
{
  g_autoptr (LanesOwnerDoor) self = g_object_new (LANES_TYPE_OWNER_DOOR, NULL);
  g_autoptr (LanesBusObjectSkeleton) root = NULL;

  self->fleet = g_object_ref (fleet);
  self->agent_door = g_object_ref (agent_door);
  self->runs = lanes_runs_new (fleet, &(LanesPortOpener){ open_port, G_OBJECT (agent_door) });
  if ((self->server = listen_on (socket_path, error)) == NULL)
    return NULL;

  root = lanes_bus_object_skeleton_new (ROOT_PATH "/Fleet");
  for (gsize i = 0; i < G_N_ELEMENTS (root_interfaces); i++)
    root_interfaces[i](self, root);
  lanes_bus_objects_add_object (self->objects, G_DBUS_OBJECT (root));
  lanes_owner_door_mirror (self, "lanes", lanes_fleet_get_lanes (fleet), export_lane);
  lanes_owner_door_mirror (self, "approvals", G_LIST_MODEL (lanes_fleet_get_approvals (fleet)),
                           lanes_approval_door_export);

  g_signal_connect_object (self->server, "new-connection", G_CALLBACK (on_new_connection), self,
                           G_CONNECT_SWAPPED);
  lanes_access_close_adopted (fleet);
  lanes_fiber_spawn_for (self->runs, lanes_runs_recover);
  g_dbus_server_start (self->server);
  return g_steal_pointer (&self);
}

void
lanes_owner_door_close (LanesOwnerDoor *self)
{
  g_autoptr (GCancellable) patience = lanes_deadline_new (NULL, FLUSH_PATIENCE_MS);
  g_autoptr (GPtrArray) connections = g_ptr_array_copy (lanes_bus_objects_get_peers (self->objects),
                                                        (GCopyFunc) (GCallback) g_object_ref, NULL);

  g_dbus_server_stop (self->server);
  lanes_runs_leave (self->runs);

  for (guint i = 0; i < connections->len; i++)
    {
      g_dbus_connection_flush (connections->pdata[i], patience, LANES_AWAIT);
      g_dbus_connection_flush_finish (connections->pdata[i], lanes_await (), NULL);
    }
}

guint
lanes_owner_door_count_clients (LanesOwnerDoor *self)
{
  return lanes_bus_objects_get_peers (self->objects)->len;
}

LanesFleet *
lanes_owner_door_get_fleet (LanesOwnerDoor *self)
{
  return self->fleet;
}

LanesRuns *
lanes_owner_door_get_runs (LanesOwnerDoor *self)
{
  return self->runs;
}

LanesAgentDoor *
lanes_owner_door_get_agent_door (LanesOwnerDoor *self)
{
  return self->agent_door;
}

void
lanes_owner_door_request_shutdown (LanesOwnerDoor *self)
{
  g_signal_emit (self, signals[SHUTDOWN_REQUESTED], 0);
}
