#include "config.h"

#include "lanes-bus-objects.h"

#define MANAGER "org.freedesktop.DBus.ObjectManager"
#define REGISTRATION_KEY "lanes-bus-objects-registration"

static const char manager_xml[] =
    "<node><interface name='" MANAGER "'>"
    "<method name='GetManagedObjects'><arg type='a{oa{sa{sv}}}' direction='out'/></method>"
    "<signal name='InterfacesAdded'><arg type='o'/><arg type='a{sa{sv}}'/></signal>"
    "<signal name='InterfacesRemoved'><arg type='o'/><arg type='as'/></signal>"
    "</interface></node>";

struct _LanesBusObjects
{
  char *root_path;
  GDBusNodeInfo *info;
  GPtrArray *objects;
  GPtrArray *peers;
};

LanesBusObjects *
lanes_bus_objects_new (const char *root_path)
{
  LanesBusObjects *self = g_new (LanesBusObjects, 1);

  self->root_path = g_strdup (root_path);
  self->info = g_dbus_node_info_new_for_xml (manager_xml, NULL);
  self->objects = g_ptr_array_new_with_free_func (g_object_unref);
  self->peers = g_ptr_array_new_with_free_func (g_object_unref);
  return self;
}

void
lanes_bus_objects_free (LanesBusObjects *self)
{
  while (self->peers->len > 0)
    lanes_bus_objects_remove_peer (self, self->peers->pdata[0]);
  g_ptr_array_unref (self->peers);
  g_ptr_array_unref (self->objects);
  g_dbus_node_info_unref (self->info);
  g_free (self->root_path);
  g_free (self);
}

static void export(GDBusObject *object, GDBusConnection *peer)
{
  g_autolist (GDBusInterfaceSkeleton) interfaces = g_dbus_object_get_interfaces (object);

  for (GList *link = interfaces; link != NULL; link = link->next)
    g_warn_if_fail (g_dbus_interface_skeleton_export (
        link->data, peer, g_dbus_object_get_object_path (object), NULL));
}

static void
unexport (GDBusObject *object, GDBusConnection *peer)
{
  g_autolist (GDBusInterfaceSkeleton) interfaces = g_dbus_object_get_interfaces (object);

  for (GList *link = interfaces; link != NULL; link = link->next)
    g_dbus_interface_skeleton_unexport_from_connection (link->data, peer);
}

static GVariant *
list_properties (GDBusObject *object)
{
  g_autolist (GDBusInterfaceSkeleton) interfaces = g_dbus_object_get_interfaces (object);
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a{sa{sv}}"));

  for (GList *link = interfaces; link != NULL; link = link->next)
    {
      g_autoptr (GVariant) properties = g_dbus_interface_skeleton_get_properties (link->data);

      g_variant_builder_add (&builder, "{s@a{sv}}",
                             g_dbus_interface_skeleton_get_info (link->data)->name, properties);
    }
  return g_variant_builder_end (&builder);
}

static GVariant *
list_interfaces (GDBusObject *object)
{
  g_autolist (GDBusInterfaceSkeleton) interfaces = g_dbus_object_get_interfaces (object);
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_STRING_ARRAY);

  for (GList *link = interfaces; link != NULL; link = link->next)
    g_variant_builder_add (&builder, "s", g_dbus_interface_skeleton_get_info (link->data)->name);
  return g_variant_builder_end (&builder);
}

static void
announce (LanesBusObjects *self, const char *signal, GDBusObject *object, GVariant *about)
{
  g_autoptr (GVariant) arguments =
      g_variant_ref_sink (g_variant_new ("(o@*)", g_dbus_object_get_object_path (object), about));

  for (guint i = 0; i < self->peers->len; i++)
    g_dbus_connection_emit_signal (self->peers->pdata[i], NULL, self->root_path, MANAGER, signal,
                                   arguments, NULL);
}

static void
on_interface_added (GDBusObject *object, GDBusInterfaceSkeleton *interface, LanesBusObjects *self)
{
  g_autoptr (GVariant) properties = g_dbus_interface_skeleton_get_properties (interface);

  for (guint i = 0; i < self->peers->len; i++)
    g_warn_if_fail (g_dbus_interface_skeleton_export (
        interface, self->peers->pdata[i], g_dbus_object_get_object_path (object), NULL));
  announce (self, "InterfacesAdded", object,
            g_variant_new_parsed (
                "{%s: %@a{sv}}", g_dbus_interface_skeleton_get_info (interface)->name, properties));
}

void
lanes_bus_objects_add_object (LanesBusObjects *self, GDBusObject *object)
{
  g_signal_connect (object, "interface-added", G_CALLBACK (on_interface_added), self);
  g_ptr_array_add (self->objects, g_object_ref (object));
  for (guint i = 0; i < self->peers->len; i++)
    export(object, self->peers->pdata[i]);
  if (self->peers->len > 0)
    announce (self, "InterfacesAdded", object, list_properties (object));
}

void
lanes_bus_objects_remove_object (LanesBusObjects *self, GDBusObject *object)
{
  g_signal_handlers_disconnect_by_data (object, self);
  announce (self, "InterfacesRemoved", object, list_interfaces (object));
  for (guint i = 0; i < self->peers->len; i++)
    unexport (object, self->peers->pdata[i]);
  g_ptr_array_remove (self->objects, object);
}

static void
get_managed_objects (GDBusConnection *peer,
                     const char *sender,
                     const char *path,
                     const char *interface,
                     const char *method,
                     GVariant *arguments,
                     GDBusMethodInvocation *invocation,
                     gpointer data)
{
  LanesBusObjects *self = data;
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a{oa{sa{sv}}}"));

  for (guint i = 0; i < self->objects->len; i++)
    g_variant_builder_add (&builder, "{o@a{sa{sv}}}",
                           g_dbus_object_get_object_path (self->objects->pdata[i]),
                           list_properties (self->objects->pdata[i]));
  g_dbus_method_invocation_return_value (invocation, g_variant_new ("(a{oa{sa{sv}}})", &builder));
}

void
lanes_bus_objects_add_peer (LanesBusObjects *self, GDBusConnection *peer)
{
  static const GDBusInterfaceVTable vtable = { get_managed_objects };
  guint registration = g_dbus_connection_register_object (
      peer, self->root_path, self->info->interfaces[0], &vtable, self, NULL, NULL);

  g_object_set_data (G_OBJECT (peer), REGISTRATION_KEY, GUINT_TO_POINTER (registration));
  g_ptr_array_add (self->peers, g_object_ref (peer));
  for (guint i = 0; i < self->objects->len; i++)
    export(self->objects->pdata[i], peer);
}

void
lanes_bus_objects_remove_peer (LanesBusObjects *self, GDBusConnection *peer)
{
  for (guint i = 0; i < self->objects->len; i++)
    unexport (self->objects->pdata[i], peer);
  g_dbus_connection_unregister_object (
      peer, GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (peer), REGISTRATION_KEY)));
  g_ptr_array_remove (self->peers, peer);
}

GPtrArray *
lanes_bus_objects_get_peers (LanesBusObjects *self)
{
  return self->peers;
}
