#include "lanes-form.h"
#include "lanes-json.h"
#include "lanes-units.h"
#include "lanes-url.h"

#define MAX_FIELDS 10000
#define MAX_TEXT LANES_MB
#define MAX_PART_HEAD 8192

static void
add_field (LanesForm *self, char *name, char *value)
{
  if (self->fields.length < MAX_FIELDS)
    {
      lanes_pairs_take (&self->fields, name, value);
      return;
    }
  self->incomplete = TRUE;
  g_free (name);
  g_free (value);
}

static void
read_encoded (LanesForm *self, const char *text, gsize length)
{
  const char *end = text + length;

  while (text < end)
    {
      const char *stop = memchr (text, '&', end - text) ?: end;
      const char *equals = memchr (text, '=', stop - text) ?: stop;
      const char *value = MIN (equals + 1, stop);

      if (stop > text)
        add_field (self, lanes_unescape (text, equals - text, TRUE),
                   lanes_unescape (value, stop - value, TRUE));
      text = stop + 1;
    }
}

static void
read_json_node (LanesForm *self, const char *name, JsonNode *node)
{
  JsonObjectIter iter;
  const char *member_name;
  JsonNode *member;

  if (self->incomplete)
    return;
  if (JSON_NODE_HOLDS_OBJECT (node))
    {
      json_object_iter_init_ordered (&iter, json_node_get_object (node));
      while (json_object_iter_next_ordered (&iter, &member_name, &member))
        read_json_node (self, member_name, member);
    }
  else if (JSON_NODE_HOLDS_ARRAY (node))
    {
      for (guint i = 0; i < json_array_get_length (json_node_get_array (node)); i++)
        read_json_node (self, name, json_array_get_element (json_node_get_array (node), i));
    }
  else if (strlen (name) > MAX_PART_HEAD / 8)
    self->incomplete = TRUE; /* An array would repeat the name without bound. */
  else
    add_field (self, g_strdup (name),
               lanes_json_holds_string (node) ? json_node_dup_string (node)
                                              : lanes_json_print (node));
}

static gboolean
read_json (LanesForm *self, const char *text, gsize length)
{
  g_autoptr (JsonNode) node = lanes_json_parse (text, length, NULL);

  if (node != NULL)
    read_json_node (self, "", node);
  return node != NULL;
}

char *
lanes_header_dup_parameter (const char *header, const char *name)
{
  gsize length = strlen (name);

  for (const char *p = strchr (header, ';'); p != NULL; p = strchr (p, ';'))
    {
      p += strspn (p, "; \t");
      if (g_ascii_strncasecmp (p, name, length) != 0 || p[length] != '=')
        continue;
      p += length + 1;
      return *p == '"' ? g_strndup (p + 1, strcspn (p + 1, "\""))
                       : g_strndup (p, strcspn (p, "; \t\r\n"));
    }
  return NULL;
}

/* @budget is how much more text the form may keep. */
static gboolean
read_part (LanesForm *self, const char *part, const char *end, gsize *budget)
{
  const char *blank = memmem (part, MIN (end - part, MAX_PART_HEAD), "\r\n\r\n", 4);
  g_autofree char *head = blank ? g_utf8_make_valid (part, blank - part) : NULL;
  g_autofree char *name = head ? lanes_header_dup_parameter (head, "name") : NULL;
  g_autofree char *filename = head ? lanes_header_dup_parameter (head, "filename") : NULL;
  gsize length;

  /* Servers differ on escapes and on encoded parts, so these could hide a field. */
  if (name == NULL || strchr (name, '\\') || strcasestr (head, "name*=") ||
      strcasestr (head, "Content-Transfer-Encoding"))
    {
      self->has_file |= head != NULL && strcasestr (head, "filename") != NULL;
      return FALSE;
    }

  length = end - (blank + 4);
  if (filename != NULL && (*filename != '\0' || length > 0))
    {
      self->has_file = TRUE;
      length = 0;
    }
  if (length + strlen (head) > *budget)
    return FALSE;
  *budget -= length + strlen (head);
  add_field (self, g_steal_pointer (&name),
             filename ? g_steal_pointer (&filename) : g_utf8_make_valid (blank + 4, length));
  return TRUE;
}

static gboolean
read_multipart (LanesForm *self, const char *content_type, const char *text, gsize length)
{
  g_autofree char *boundary = lanes_header_dup_parameter (content_type, "boundary");
  g_autofree char *delimiter = g_strconcat ("\r\n--", boundary, NULL);
  gsize size = strlen (delimiter);
  const char *end = text + length;
  gsize budget = MAX_TEXT;
  const char *next;

  if (boundary == NULL || length < size || memcmp (text, delimiter + 2, size - 2) != 0)
    return FALSE;
  for (text += size - 2; (next = memmem (text, end - text, delimiter, size)); text = next + size)
    if (!read_part (self, text, next, &budget))
      return FALSE;
  return end - text >= 2 && end - text <= 4 && memcmp (text, "--", 2) == 0;
}

static gboolean
read_body (LanesForm *self, const char *content_type, const char *text, gsize length)
{
  if (g_ascii_strncasecmp (content_type, "multipart/form-data", 19) == 0)
    return read_multipart (self, content_type, text, length);
  if (length > MAX_TEXT)
    return FALSE;

  /* Many servers read a body without looking at its declared type, so try both ways. */
  if (read_json (self, text, length) && !strcasestr (content_type, "urlencoded"))
    return TRUE;
  if (!g_utf8_validate_len (text, length, NULL))
    return FALSE;
  read_encoded (self, text, length);
  return strcasestr (content_type, "urlencoded") != NULL;
}

void
lanes_form_read (LanesForm *self, const char *query, const char *content_type, GBytes *body)
{
  gsize length;
  const char *text = g_bytes_get_data (body, &length);

  if (query != NULL)
    read_encoded (self, query, strlen (query));
  self->n_from_query = self->fields.length;
  if (length > 0 && !read_body (self, content_type ?: "", text, length))
    self->incomplete = TRUE;
}

void
lanes_form_clear (LanesForm *self)
{
  lanes_pairs_clear (&self->fields);
}
