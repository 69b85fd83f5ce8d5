#include "lanes-json-pack.h"

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static JsonNode *pack_value (const char **at, va_list *values);

static char *
take_span (const char **at, gsize length)
{
  *at += length;
  return g_strndup (*at - length, length);
}

/* Moves to the next item of a container, or past its @end. */
static gboolean
has_item (const char **at, char end)
{
  *at += strspn (*at, " ,");
  g_assert (**at != '\0');
  if (**at != end)
    return TRUE;
  (*at)++;
  return FALSE;
}

static JsonNode *
pack_object (const char **at, va_list *values)
{
  g_autoptr (JsonObject) object = json_object_new ();

  while (has_item (at, '}'))
    {
      g_autofree char *name = take_span (at, strspn (*at, WORD));
      JsonNode *value;

      *at += strspn (*at, ": ");
      if ((value = pack_value (at, values)) != NULL)
        json_object_set_member (object, name, value);
    }
  return lanes_json_share_object (object);
}

static JsonNode *
pack_array (const char **at, va_list *values)
{
  g_autoptr (JsonArray) array = json_array_new ();
  JsonNode *value;

  while (has_item (at, ']'))
    if ((value = pack_value (at, values)) != NULL)
      json_array_add_element (array, value);
  return lanes_json_share_array (array);
}

static JsonNode *
pack_argument (char conversion, va_list *values)
{
  const char *text;

  if (conversion == 'p')
    return va_arg (*values, JsonNode *);
  if (conversion == 'd')
    return json_node_init_int (json_node_alloc (), va_arg (*values, int));

  g_assert (conversion == 's');
  text = va_arg (*values, const char *);
  return text != NULL ? json_node_init_string (json_node_alloc (), text) : NULL;
}

static JsonNode *
pack_value (const char **at, va_list *values)
{
  g_autofree char *word = NULL;

  switch (*(*at)++)
    {
    case '{':
      return pack_object (at, values);
    case '[':
      return pack_array (at, values);
    case '%':
      return pack_argument (*(*at)++, values);
    case '\'':
      word = take_span (at, strcspn (*at, "'"));
      (*at)++;
      return json_node_init_string (json_node_alloc (), word);
    default:
      (*at)--;
      word = take_span (at, strspn (*at, WORD));
      g_assert (g_str_equal (word, "true") || g_str_equal (word, "false"));
      return json_node_init_boolean (json_node_alloc (), *word == 't');
    }
}

JsonNode *
lanes_json_pack (const char *template, ...)
{
  JsonNode *node;
  va_list values;

  va_start (values, template);
  node = pack_value (&template, &values);
  va_end (values);
  return node;
}

void
lanes_json_pack_into (JsonArray *array, const char *template, ...)
{
  va_list values;

  va_start (values, template);
  json_array_add_element (array, pack_value (&template, &values));
  va_end (values);
}

JsonNode *
lanes_json_share_object (JsonObject *object)
{
  return object != NULL ? json_node_init_object (json_node_alloc (), object) : NULL;
}

JsonNode *
lanes_json_share_array (JsonArray *array)
{
  return array != NULL ? json_node_init_array (json_node_alloc (), array) : NULL;
}
