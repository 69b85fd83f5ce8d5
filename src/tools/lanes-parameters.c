#include "config.h"

#include "lanes-parameters.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-text.h"

/* Far outside any screen, and small enough for an int after scaling. */
#define MAX_COORDINATE 1000000

static const struct
{
  const char *type;
  const char *item_type;
} schema_types[] = {
  [LANES_VALUE_TEXT] = { "string" },
  [LANES_VALUE_CHOICE] = { "string" },
  [LANES_VALUE_INTEGER] = { "integer" },
  [LANES_VALUE_NUMBER] = { "number" },
  [LANES_VALUE_FLAG] = { "boolean" },
  [LANES_VALUE_TEXTS] = { "array", "string" },
  [LANES_VALUE_INTEGERS] = { "array", "integer" },
  [LANES_VALUE_POINTS] = { "array", "array" },
  [LANES_VALUE_OBJECTS] = { "array", "object" },
};

JsonObject *
lanes_schema_new (void)
{
  JsonObject *schema = json_object_new ();

  json_object_set_string_member (schema, "type", "object");
  lanes_json_add_object (schema, "properties");
  lanes_json_add_array (schema, "required");
  return schema;
}

static void
describe (const LanesParameter *parameter, JsonObject *property)
{
  const char *item_type = schema_types[parameter->type].item_type;

  json_object_set_string_member (property, "type", schema_types[parameter->type].type);
  json_object_set_string_member (property, "description", parameter->description);

  if (parameter->type == LANES_VALUE_CHOICE)
    lanes_json_set_strings (property, "enum", parameter->choices);
  if (parameter->type == LANES_VALUE_INTEGER || parameter->type == LANES_VALUE_NUMBER)
    {
      json_object_set_int_member (property, "minimum", parameter->min);
      json_object_set_int_member (property, "maximum", parameter->max);
    }
  if (item_type != NULL)
    {
      JsonObject *items = lanes_json_add_object (property, "items");

      json_object_set_string_member (items, "type", item_type);
      if (parameter->type == LANES_VALUE_POINTS)
        json_object_set_string_member (lanes_json_add_object (items, "items"), "type", "integer");
      json_object_set_int_member (property, "minItems", parameter->min);
      json_object_set_int_member (property, "maxItems", parameter->max);
    }
}

void
lanes_schema_add (JsonObject *schema, const LanesParameter *parameters)
{
  for (const LanesParameter *parameter = parameters; parameter != NULL && parameter->name != NULL;
       parameter++)
    {
      describe (parameter, lanes_json_add_object (lanes_json_get_object (schema, "properties"),
                                                  parameter->name));
      if (parameter->presence == LANES_REQUIRED)
        json_array_add_string_element (lanes_json_get_array (schema, "required"), parameter->name);
    }
}

static JsonNode *read_value (const LanesParameter *parameter, JsonNode *node);

static gboolean
is_number_within (JsonNode *node, const LanesParameter *parameter)
{
  return lanes_json_holds_number (node) && json_node_get_double (node) >= parameter->min &&
         json_node_get_double (node) <= parameter->max;
}

static JsonNode *
read_item (LanesValueType list_type, JsonNode *node)
{
  static const LanesParameter integer = { .type = LANES_VALUE_INTEGER,
                                          .min = -MAX_COORDINATE,
                                          .max = MAX_COORDINATE };
  static const LanesParameter point = { .type = LANES_VALUE_INTEGERS, .min = 2, .max = 2 };

  if (list_type == LANES_VALUE_INTEGERS)
    return read_value (&integer, node);
  if (list_type == LANES_VALUE_POINTS)
    return read_value (&point, node);
  if (list_type == LANES_VALUE_TEXTS ? lanes_json_holds_string (node)
                                     : JSON_NODE_HOLDS_OBJECT (node))
    return json_node_copy (node);
  return NULL;
}

static JsonNode *
read_list (const LanesParameter *parameter, JsonNode *node)
{
  gboolean lone = parameter->type == LANES_VALUE_TEXTS && lanes_json_holds_string (node);
  g_autoptr (JsonArray) items = json_array_new ();
  gint64 length;

  if (!lone && !JSON_NODE_HOLDS_ARRAY (node))
    return NULL;
  length = lone ? 1 : json_array_get_length (json_node_get_array (node));
  if (length < parameter->min || length > parameter->max)
    return NULL;

  for (guint i = 0; i < length; i++)
    {
      JsonNode *item = read_item (
          parameter->type, lone ? node : json_array_get_element (json_node_get_array (node), i));

      if (item == NULL)
        return NULL;
      json_array_add_element (items, item);
    }
  return json_node_init_array (json_node_alloc (), items);
}

/* NULL if @node does not fit. */
static JsonNode *
read_value (const LanesParameter *parameter, JsonNode *node)
{
  gboolean fits = FALSE;

  switch (parameter->type)
    {
    case LANES_VALUE_TEXT:
      fits = lanes_json_holds_string (node) &&
             strlen (json_node_get_string (node)) <= (gsize) parameter->max;
      break;
    case LANES_VALUE_CHOICE:
      fits = lanes_json_holds_string (node) &&
             g_strv_contains (parameter->choices, json_node_get_string (node));
      break;
    case LANES_VALUE_INTEGER:
      if (is_number_within (node, parameter))
        {
          double value = json_node_get_double (node);

          return json_node_init_int (json_node_alloc (),
                                     (gint64) (value < 0 ? value - 0.5 : value + 0.5));
        }
      break;
    case LANES_VALUE_NUMBER:
      fits = is_number_within (node, parameter);
      break;
    case LANES_VALUE_FLAG:
      fits = json_node_get_value_type (node) == G_TYPE_BOOLEAN;
      break;
    case LANES_VALUE_TEXTS:
    case LANES_VALUE_INTEGERS:
    case LANES_VALUE_POINTS:
    case LANES_VALUE_OBJECTS:
      return read_list (parameter, node);
    }
  return fits ? json_node_copy (node) : NULL;
}

static char *
describe_expected (const LanesParameter *parameter)
{
  g_autofree char *choices = NULL;

  switch (parameter->type)
    {
    case LANES_VALUE_TEXT:
      return g_strdup_printf (_ ("a string of at most %d bytes"), parameter->max);
    case LANES_VALUE_CHOICE:
      choices = g_strjoinv (", ", (GStrv) parameter->choices);
      return g_strdup_printf (_ ("one of: %s"), choices);
    case LANES_VALUE_INTEGER:
    case LANES_VALUE_NUMBER:
      return g_strdup_printf (_ ("a number from %d to %d"), parameter->min, parameter->max);
    case LANES_VALUE_FLAG:
      return g_strdup (_ ("true or false"));
    case LANES_VALUE_TEXTS:
      return g_strdup_printf (_ ("a list of %d to %d strings"), parameter->min, parameter->max);
    case LANES_VALUE_INTEGERS:
      return g_strdup_printf (_ ("a list of %d to %d numbers"), parameter->min, parameter->max);
    case LANES_VALUE_POINTS:
      return g_strdup_printf (_ ("a list of %d to %d points, each [x, y]"), parameter->min,
                              parameter->max);
    case LANES_VALUE_OBJECTS:
      return g_strdup_printf (_ ("a list of %d to %d objects"), parameter->min, parameter->max);
    }
  g_assert_not_reached ();
}

static gboolean
read_parameter (const LanesParameter *parameter,
                JsonObject *given,
                JsonObject *read,
                GError **error)
{
  JsonNode *node = given != NULL ? json_object_get_member (given, parameter->name) : NULL;
  gboolean absent = node == NULL || JSON_NODE_HOLDS_NULL (node);
  JsonNode *value = absent ? NULL : read_value (parameter, node);
  g_autofree char *expected = NULL;

  if (value != NULL)
    json_object_set_member (read, parameter->name, value);
  if (value != NULL || (absent && parameter->presence == LANES_OPTIONAL))
    return TRUE;

  expected = describe_expected (parameter);
  return lanes_fail (error, LANES_ERROR_INVALID,
                     absent ? _ ("The argument “%s” is missing. It must be %s.")
                            : _ ("The argument “%s” must be %s."),
                     parameter->name, expected);
}

static gboolean
check_names (const LanesParameter *const *tables, JsonObject *given, GError **error)
{
  g_autoptr (GPtrArray) known = g_ptr_array_new ();
  g_autoptr (GList) names = given != NULL ? json_object_get_members (given) : NULL;

  for (; *tables != NULL; tables++)
    for (const LanesParameter *parameter = *tables; parameter->name != NULL; parameter++)
      g_ptr_array_add (known, (char *) parameter->name);
  g_ptr_array_add (known, NULL);

  for (GList *name = names; name != NULL; name = name->next)
    if (!g_strv_contains ((const char *const *) known->pdata, name->data))
      {
        g_autofree char *shown = lanes_text_line (name->data, 40);
        g_autofree char *all = g_strjoinv (", ", (GStrv) known->pdata);

        return lanes_fail (error, LANES_ERROR_INVALID,
                           _ ("There is no argument “%s”. This tool takes: %s."), shown,
                           *all != '\0' ? all : _ ("none"));
      }
  return TRUE;
}

JsonObject *
lanes_parameters_read (const LanesParameter *const *tables, JsonObject *arguments, GError **error)
{
  g_autoptr (JsonObject) read = json_object_new ();

  if (!check_names (tables, arguments, error))
    return NULL;
  for (; *tables != NULL; tables++)
    for (const LanesParameter *parameter = *tables; parameter->name != NULL; parameter++)
      if (!read_parameter (parameter, arguments, read, error))
        return NULL;
  return g_steal_pointer (&read);
}
