#include "config.h"

/* json-glib's own parser takes comments, single quotes, repeated names and trailing values, and
 * aborts on half a surrogate pair. This one takes RFC 8259 only, and builds the same nodes. */
#include "lanes-json.h"

#include <glib/gi18n.h>
#include <math.h>

#include "lanes-error.h"
#include "lanes-text.h"

#define REPLACEMENT_CHARACTER 0xfffd

typedef struct
{
  const char *start;
  const char *at;
  const char *end;
  guint depth;
  gsize values_left;
  GError **error;
} Reader;

static JsonNode *read_value (Reader *self);

static gboolean
complain (Reader *self, const char *problem)
{
  guint line = 1;

  for (const char *p = self->start; p < self->at; p++)
    line += *p == '\n';
  return lanes_fail (self->error, LANES_ERROR_INVALID, _ ("Bad JSON on line %u: %s."), line,
                     problem);
}

static gboolean
take (Reader *self, const char *text)
{
  gsize length = strlen (text);

  if ((gsize) (self->end - self->at) < length || memcmp (self->at, text, length) != 0)
    return FALSE;
  self->at += length;
  return TRUE;
}

static void
skip_space (Reader *self)
{
  while (self->at < self->end &&
         (*self->at == ' ' || *self->at == '\n' || *self->at == '\r' || *self->at == '\t'))
    self->at++;
}

static gboolean
take_token (Reader *self, const char *text)
{
  skip_space (self);
  return take (self, text);
}

static gboolean
take_digits (Reader *self)
{
  const char *first = self->at;

  while (self->at < self->end && g_ascii_isdigit (*self->at))
    self->at++;
  return self->at > first;
}

static gboolean
take_code_unit (Reader *self, gunichar *unit)
{
  if (!take (self, "\\u"))
    return FALSE;

  *unit = 0;
  for (int i = 0; i < 4; i++, self->at++)
    {
      if (self->at == self->end || !g_ascii_isxdigit (*self->at))
        return FALSE;
      *unit = *unit * 16 + g_ascii_xdigit_value (*self->at);
    }
  return TRUE;
}

static gboolean
read_escape (Reader *self, GString *text)
{
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter =
      self->at + 1 < self->end ? memchr (letters, self->at[1], sizeof letters - 1) : NULL;
  Reader ahead;
  gunichar unit;
  gunichar low;

  if (letter != NULL)
    {
      g_string_append_c (text, meanings[letter - letters]);
      self->at += 2;
      return TRUE;
    }
  if (!take_code_unit (self, &unit))
    return complain (self, _ ("unknown escape; write a backslash as \\\\"));

  ahead = *self;
  if (unit >> 10 == 0x36 && take_code_unit (&ahead, &low) && low >> 10 == 0x37)
    {
      unit = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
      self->at = ahead.at;
    }

  /* A NUL would hide the rest of a C string from whoever checks it. */
  g_string_append_unichar (text,
                           unit != 0 && g_unichar_validate (unit) ? unit : REPLACEMENT_CHARACTER);
  return TRUE;
}

/* After the opening quote. */
static char *
read_string (Reader *self)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (;;)
    {
      const char *run = self->at;

      while (self->at < self->end && (guchar) *self->at >= ' ' && *self->at != '"' &&
             *self->at != '\\')
        self->at++;
      g_string_append_len (text, run, self->at - run);

      if (take (self, "\""))
        return g_string_free (g_steal_pointer (&text), FALSE);
      if (self->at == self->end || *self->at != '\\')
        {
          complain (self, _ ("a string is not closed, or holds a control character"));
          return NULL;
        }
      if (!read_escape (self, text))
        return NULL;
    }
}

static JsonNode *
read_number (Reader *self)
{
  const char *first = self->at;
  g_autofree char *text = NULL;
  gboolean valid;
  gint64 integer;
  double real;

  take (self, "-");
  valid = take (self, "0") || take_digits (self);
  if (valid && take (self, "."))
    valid = take_digits (self);
  if (valid && (take (self, "e") || take (self, "E")))
    {
      if (!take (self, "+"))
        take (self, "-");
      valid = take_digits (self);
    }

  text = g_strndup (first, self->at - first);
  real = g_ascii_strtod (text, NULL);
  if (!valid || !isfinite (real))
    {
      complain (self, _ ("expected a value"));
      return NULL;
    }
  if (g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    return json_node_init_int (json_node_alloc (), integer);
  return json_node_init_double (json_node_alloc (), real);
}

static gboolean
read_member (Reader *self, JsonObject *object)
{
  g_autofree char *name = NULL;
  JsonNode *value;

  if (!take_token (self, "\""))
    return complain (self, _ ("expected a name in double quotes"));
  if ((name = read_string (self)) == NULL)
    return FALSE;
  if (json_object_has_member (object, name))
    {
      g_autofree char *shown = lanes_text_line (name, 40);
      g_autofree char *problem = g_strdup_printf (_ ("“%s” is given twice"), shown);

      return complain (self, problem);
    }
  if (!take_token (self, ":"))
    return complain (self, _ ("expected “:” after a name"));
  if ((value = read_value (self)) == NULL)
    return FALSE;

  json_object_set_member (object, name, value);
  return TRUE;
}

static gboolean
read_members (Reader *self, JsonObject *object)
{
  if (take_token (self, "}"))
    return TRUE;
  do
    {
      if (!read_member (self, object))
        return FALSE;
    }
  while (take_token (self, ","));
  return take (self, "}") || complain (self, _ ("expected “,” or “}”"));
}

static gboolean
read_elements (Reader *self, JsonArray *array)
{
  if (take_token (self, "]"))
    return TRUE;
  do
    {
      JsonNode *element = read_value (self);

      if (element == NULL)
        return FALSE;
      json_array_add_element (array, element);
    }
  while (take_token (self, ","));
  return take (self, "]") || complain (self, _ ("expected “,” or “]”"));
}

static JsonNode *
read_container (Reader *self, JsonNodeType type)
{
  g_autoptr (JsonNode) node = json_node_new (type);
  gboolean ok;

  if (++self->depth > LANES_JSON_MAX_DEPTH)
    ok = complain (self, _ ("it is nested too deeply"));
  else if (type == JSON_NODE_OBJECT)
    {
      json_node_take_object (node, json_object_new ());
      ok = read_members (self, json_node_get_object (node));
    }
  else
    {
      json_node_take_array (node, json_array_new ());
      ok = read_elements (self, json_node_get_array (node));
    }
  self->depth--;
  return ok ? g_steal_pointer (&node) : NULL;
}

static JsonNode *
read_value (Reader *self)
{
  if (self->values_left-- == 0)
    {
      complain (self, _ ("it has too many values"));
      return NULL;
    }
  if (take_token (self, "\""))
    {
      g_autofree char *text = read_string (self);

      return text != NULL ? json_node_init_string (json_node_alloc (), text) : NULL;
    }
  if (take (self, "{"))
    return read_container (self, JSON_NODE_OBJECT);
  if (take (self, "["))
    return read_container (self, JSON_NODE_ARRAY);
  if (take (self, "true"))
    return json_node_init_boolean (json_node_alloc (), TRUE);
  if (take (self, "false"))
    return json_node_init_boolean (json_node_alloc (), FALSE);
  if (take (self, "null"))
    return json_node_init_null (json_node_alloc ());
  return read_number (self);
}

JsonNode *
lanes_json_parse (const char *text, gssize length, GError **error)
{
  return lanes_json_parse_bounded (text, length, G_MAXSIZE, error);
}

JsonNode *
lanes_json_parse_bounded (const char *text, gssize length, gsize max_values, GError **error)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;
  Reader reader = {
    .start = text, .at = text, .end = text + size, .values_left = max_values, .error = error
  };
  g_autoptr (JsonNode) node = NULL;

  if (!g_utf8_validate_len (text, size, &reader.at))
    {
      complain (&reader, _ ("it is not UTF-8"));
      return NULL;
    }

  reader.at = text;
  take (&reader, "\xef\xbb\xbf");
  node = read_value (&reader);
  skip_space (&reader);
  if (node != NULL && reader.at < reader.end)
    {
      complain (&reader, _ ("there is more after the end"));
      return NULL;
    }
  return g_steal_pointer (&node);
}

JsonObject *
lanes_json_dup_object (JsonNode *node, GError **error)
{
  if (JSON_NODE_HOLDS_OBJECT (node))
    return json_node_dup_object (node);
  lanes_fail (error, LANES_ERROR_INVALID, _ ("Expected a JSON object, in “{” and “}”."));
  return NULL;
}

JsonObject *
lanes_json_parse_object (const char *text, gssize length, GError **error)
{
  g_autoptr (JsonNode) node = lanes_json_parse (text, length, error);

  return node != NULL ? lanes_json_dup_object (node, error) : NULL;
}
