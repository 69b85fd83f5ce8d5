/* The owner door: peer-to-peer D-Bus for the window and the commands, open to this user alone.
 *
 * Signals:
 *   "changed" ()             a client has come or gone
 *   "shutdown-requested" ()  the fleet is closed, and the daemon should exit
 */
#pragma once

#include "lanes-agent-door.h"
#include "lanes-bus.h"
#include "lanes-runs.h"

#define LANES_TYPE_OWNER_DOOR (lanes_owner_door_get_type ())
G_DECLARE_FINAL_TYPE (LanesOwnerDoor, lanes_owner_door, LANES, OWNER_DOOR, GObject)

LanesOwnerDoor *lanes_owner_door_open (const char *socket_path,
                                       LanesFleet *fleet,
                                       LanesAgentDoor *agent_door,
                                       GError **error);

/* Takes no more clients, stops the runs, and sends what is still on its way to those that it has.
 */
LANES_SUSPENDS void lanes_owner_door_close (LanesOwnerDoor *self);

guint lanes_owner_door_count_clients (LanesOwnerDoor *self);

/* For the files that serve an interface. The door owns what these return. */
LanesFleet *lanes_owner_door_get_fleet (LanesOwnerDoor *self);
LanesRuns *lanes_owner_door_get_runs (LanesOwnerDoor *self);
LanesAgentDoor *lanes_owner_door_get_agent_door (LanesOwnerDoor *self);
void lanes_owner_door_request_shutdown (LanesOwnerDoor *self);

/* Fills the object that stands for @item. */
typedef void (*LanesExportFunc) (LanesOwnerDoor *door,
                                 LanesBusObjectSkeleton *object,
                                 GObject *item);

/* Keeps an object in @folder, such as "lanes", for each item of @items. */
void lanes_owner_door_mirror (LanesOwnerDoor *self,
                              const char *folder,
                              GListModel *items,
                              LanesExportFunc export);
