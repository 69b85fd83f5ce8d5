#include "config.h"

#include "lanes-fields.h"

#include <glib/gi18n.h>

#include "lanes-units.h"

static GVariant *
dup_value (const LanesField *field, GDBusProxy *proxy)
{
  g_autoptr (GDBusObject) object = g_dbus_interface_dup_object (G_DBUS_INTERFACE (proxy));
  g_autoptr (GDBusInterface) other = NULL;

  if (field->interface == NULL)
    return g_dbus_proxy_get_cached_property (proxy, field->property);
  other = object != NULL ? g_dbus_object_get_interface (object, field->interface) : NULL;
  return other != NULL ? g_dbus_proxy_get_cached_property (G_DBUS_PROXY (other), field->property)
                       : NULL;
}

static gboolean
is_time (const LanesField *field)
{
  return field->style == LANES_FIELD_TIME || field->style == LANES_FIELD_OPTIONAL_TIME;
}

/* The value as people read it; empty for nothing, zero and false. */
static char *
format_value (const LanesField *field, GVariant *value)
{
  if (field->style == LANES_FIELD_SIZE)
    return lanes_size_format (g_variant_get_uint64 (value));
  if (field->style == LANES_FIELD_OPTIONAL_TIME && g_variant_get_int64 (value) == 0)
    return g_strdup ("");
  if (is_time (field))
    return lanes_time_format (g_variant_get_int64 (value));

  if (g_variant_is_of_type (value, G_VARIANT_TYPE_STRING))
    return g_variant_dup_string (value, NULL);
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_BOOLEAN))
    return g_strdup (g_variant_get_boolean (value) ? _ ("yes") : "");
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_UINT32) && g_variant_get_uint32 (value) == 0)
    return g_strdup ("");
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_STRING_ARRAY))
    {
      g_auto (GStrv) lines = g_variant_dup_strv (value, NULL);

      return g_strjoinv ("\n", lines);
    }
  return g_variant_print (value, FALSE);
}

void
lanes_fields_print_json (const LanesField *fields, GDBusProxy *proxy)
{
  g_autoptr (JsonObject) object = json_object_new ();

  for (const LanesField *field = fields; field->property != NULL; field++)
    {
      g_autoptr (GVariant) value = dup_value (field, proxy);
      g_autofree char *text = value != NULL ? format_value (field, value) : NULL;

      if (text == NULL ||
          ((field->style == LANES_FIELD_OPTIONAL || is_time (field)) && *text == '\0'))
        continue;
      if (is_time (field))
        json_object_set_string_member (object, field->key, text);
      else
        json_object_set_member (object, field->key, json_gvariant_serialize (value));
    }
  lanes_print_json (object);
}

LanesTable *
lanes_fields_to_table (const LanesField *fields, GDBusProxy *proxy)
{
  LanesTable *table = lanes_table_new ();

  for (const LanesField *field = fields; field->property != NULL; field++)
    {
      g_autoptr (GVariant) value = dup_value (field, proxy);
      g_autofree char *text = NULL;
      g_auto (GStrv) lines = NULL;

      if (value == NULL || field->label == NULL)
        continue;

      /* Indented, a page's line cannot pass for one of our labels. */
      text = format_value (field, value);
      lines = g_strsplit (text, "\n", -1);
      for (guint i = 0; lines[i] != NULL; i++)
        lanes_table_add (table, i == 0 ? _ (field->label) : "", lines[i], NULL);
    }
  return table;
}

void
lanes_fields_print (const LanesField *fields, GDBusProxy *proxy, gboolean json)
{
  g_autoptr (LanesTable) table = json ? NULL : lanes_fields_to_table (fields, proxy);

  if (json)
    lanes_fields_print_json (fields, proxy);
  else
    lanes_table_print (table);
}
