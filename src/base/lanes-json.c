#include "config.h"

#include "lanes-json.h"

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && json_node_get_value_type (node) == type;
}

static JsonNode *
get_member (JsonObject *object, const char *name)
{
  return object != NULL ? json_object_get_member (object, name) : NULL;
}

gboolean
lanes_json_holds_string (JsonNode *node)
{
  return holds (node, G_TYPE_STRING);
}

gboolean
lanes_json_holds_number (JsonNode *node)
{
  return holds (node, G_TYPE_INT64) || holds (node, G_TYPE_DOUBLE);
}

const char *
lanes_json_get_string (JsonObject *object, const char *name, const char *fallback)
{
  JsonNode *node = get_member (object, name);

  return holds (node, G_TYPE_STRING) ? json_node_get_string (node) : fallback;
}

gint64
lanes_json_get_int (JsonObject *object, const char *name, gint64 fallback)
{
  JsonNode *node = get_member (object, name);
  gboolean fits = holds (node, G_TYPE_INT64) ||
                  (holds (node, G_TYPE_DOUBLE) && ABS (json_node_get_double (node)) < 0x1p62);

  return fits ? json_node_get_int (node) : fallback;
}

double
lanes_json_get_double (JsonObject *object, const char *name, double fallback)
{
  JsonNode *node = get_member (object, name);

  return lanes_json_holds_number (node) ? json_node_get_double (node) : fallback;
}

gboolean
lanes_json_get_boolean (JsonObject *object, const char *name, gboolean fallback)
{
  JsonNode *node = get_member (object, name);

  return holds (node, G_TYPE_BOOLEAN) ? json_node_get_boolean (node) : fallback;
}

JsonObject *
lanes_json_get_object (JsonObject *object, const char *name)
{
  JsonNode *node = get_member (object, name);

  return holds (node, JSON_TYPE_OBJECT) ? json_node_get_object (node) : NULL;
}

JsonArray *
lanes_json_get_array (JsonObject *object, const char *name)
{
  JsonNode *node = get_member (object, name);

  return holds (node, JSON_TYPE_ARRAY) ? json_node_get_array (node) : NULL;
}

guint
lanes_json_count (JsonArray *array)
{
  return array != NULL ? json_array_get_length (array) : 0;
}

JsonObject *
lanes_json_object_at (JsonArray *array, guint index)
{
  JsonNode *node = index < lanes_json_count (array) ? json_array_get_element (array, index) : NULL;

  return holds (node, JSON_TYPE_OBJECT) ? json_node_get_object (node) : NULL;
}

GStrv
lanes_json_dup_strings (JsonObject *object, const char *name)
{
  JsonArray *array = lanes_json_get_array (object, name);
  g_autoptr (GStrvBuilder) strings = g_strv_builder_new ();

  for (guint i = 0; i < lanes_json_count (array); i++)
    if (lanes_json_holds_string (json_array_get_element (array, i)))
      g_strv_builder_add (strings, json_array_get_string_element (array, i));
  return g_strv_builder_end (strings);
}

JsonObject *
lanes_json_copy_object (JsonObject *object)
{
  g_autoptr (GList) names = object != NULL ? json_object_get_members (object) : NULL;
  JsonObject *copy = json_object_new ();

  for (GList *name = names; name != NULL; name = name->next)
    json_object_set_member (copy, name->data, json_object_dup_member (object, name->data));
  return copy;
}

void
lanes_json_set_text (JsonObject *object, const char *name, const char *text)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  if (valid != NULL)
    json_object_set_string_member (object, name, valid);
}

void
lanes_json_set_strings (JsonObject *object, const char *name, const char *const *strings)
{
  JsonArray *array = lanes_json_add_array (object, name);

  for (; strings != NULL && *strings != NULL; strings++)
    json_array_add_string_element (array, *strings);
}

JsonObject *
lanes_json_add_object (JsonObject *object, const char *name)
{
  JsonObject *child = json_object_new ();

  json_object_set_object_member (object, name, child);
  return child;
}

JsonArray *
lanes_json_add_array (JsonObject *object, const char *name)
{
  JsonArray *child = json_array_new ();

  json_object_set_array_member (object, name, child);
  return child;
}

JsonObject *
lanes_json_append_object (JsonArray *array)
{
  JsonObject *child = json_object_new ();

  json_array_add_object_element (array, child);
  return child;
}
