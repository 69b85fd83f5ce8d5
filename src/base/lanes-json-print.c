/* JSON on one line. json-glib leaves characters raw that a terminal would act on, and copies a
 * string byte by byte, which is slow for a screenshot. */
#include "lanes-json.h"

#include <math.h>

#include "lanes-text.h"

static void print_node (GString *json, JsonNode *node);

static inline gboolean
is_plain (guchar byte)
{
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Prints the character at @at that is not plain, and returns its end. */
static const char *
print_character (GString *json, const char *at)
{
  static const char raw[] = "\"\\\b\f\n\r\t";
  static const char letters[] = "\"\\bfnrt";
  const char *known = strchr (raw, *at);
  gunichar character = g_utf8_get_char_validated (at, -1);

  if (!g_unichar_validate (character))
    {
      g_string_append (json, "\uFFFD");
      return at + 1;
    }

  if (known != NULL)
    g_string_append_c (g_string_append_c (json, '\\'), letters[known - raw]);
  else if (character <= 0xffff && (character < ' ' || lanes_text_is_unsafe (character)))
    g_string_append_printf (json, "\\u%04x", character);
  else
    g_string_append_unichar (json, character);
  return g_utf8_next_char (at);
}

static void
print_string (GString *json, const char *text)
{
  g_string_append_c (json, '"');
  while (*text != '\0')
    {
      const char *end = text;

      while (is_plain (*end))
        end++;
      g_string_append_len (json, text, end - text);
      text = *end != '\0' ? print_character (json, end) : end;
    }
  g_string_append_c (json, '"');
}

/* json-glib writes 1e+20 as “1e+20.0”. */
static void
print_real (GString *json, double real)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_dtostr (text, sizeof text, real);
  if (isfinite (real))
    g_string_append_printf (json, "%s%s", text, strpbrk (text, ".e") != NULL ? "" : ".0");
  else
    g_string_append (json, "null");
}

static void
print_object (GString *json, JsonObject *object)
{
  JsonObjectIter members;
  const char *name;
  JsonNode *value;

  g_string_append_c (json, '{');
  json_object_iter_init_ordered (&members, object);
  for (gboolean first = TRUE; json_object_iter_next_ordered (&members, &name, &value);
       first = FALSE)
    {
      print_string (g_string_append (json, first ? "" : ","), name);
      print_node (g_string_append_c (json, ':'), value);
    }
  g_string_append_c (json, '}');
}

static void
print_array (GString *json, JsonArray *array)
{
  g_string_append_c (json, '[');
  for (guint i = 0; i < json_array_get_length (array); i++)
    print_node (g_string_append (json, i == 0 ? "" : ","), json_array_get_element (array, i));
  g_string_append_c (json, ']');
}

static void
print_node (GString *json, JsonNode *node)
{
  if (JSON_NODE_HOLDS_OBJECT (node))
    print_object (json, json_node_get_object (node));
  else if (JSON_NODE_HOLDS_ARRAY (node))
    print_array (json, json_node_get_array (node));
  else if (lanes_json_holds_string (node))
    print_string (json, json_node_get_string (node) ?: "");
  else if (json_node_get_value_type (node) == G_TYPE_INT64)
    g_string_append_printf (json, "%" G_GINT64_FORMAT, json_node_get_int (node));
  else if (lanes_json_holds_number (node))
    print_real (json, json_node_get_double (node));
  else if (JSON_NODE_HOLDS_NULL (node))
    g_string_append (json, "null");
  else
    g_string_append (json, json_node_get_boolean (node) ? "true" : "false");
}

char *
lanes_json_print (JsonNode *node)
{
  GString *json = g_string_new (NULL);

  print_node (json, node);
  return g_string_free (json, FALSE);
}

char *
lanes_json_print_object (JsonObject *object)
{
  GString *json = g_string_new (NULL);

  print_object (json, object);
  return g_string_free (json, FALSE);
}
