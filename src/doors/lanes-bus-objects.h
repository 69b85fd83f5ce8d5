/* A set of D-Bus objects, shown to any number of peers as org.freedesktop.DBus.ObjectManager.
 *
 * GDBusObjectManagerServer serves one connection, and two of them cannot share an object. An
 * object may gain interfaces while it is here, but must lose none.
 */
#pragma once

#include <gio/gio.h>

typedef struct _LanesBusObjects LanesBusObjects;

LanesBusObjects *lanes_bus_objects_new (const char *root_path);
void lanes_bus_objects_free (LanesBusObjects *self);

void lanes_bus_objects_add_object (LanesBusObjects *self, GDBusObject *object);
void lanes_bus_objects_remove_object (LanesBusObjects *self, GDBusObject *object);

void lanes_bus_objects_add_peer (LanesBusObjects *self, GDBusConnection *peer);
void lanes_bus_objects_remove_peer (LanesBusObjects *self, GDBusConnection *peer);

/* Each GDBusConnection. The set owns the array. */
GPtrArray *lanes_bus_objects_get_peers (LanesBusObjects *self);
