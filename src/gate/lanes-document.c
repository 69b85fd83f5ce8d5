#include "config.h"

#include <glib/gi18n.h>

#include "lanes-document.h"
#include "lanes-error.h"
#include "lanes-text.h"

#define MAX_KEY 400

struct _LanesDocument
{
  char *name;
  JsonObject *root;
  GHashTable *lines;
};

/* json-glib keeps no positions, so this walks the text again, knowing that it is valid. */
typedef struct
{
  LanesDocument *document;
  const char *next;
  guint line;
  GString *key;
} Walk;

static gboolean walk_value (Walk *walk, GError **error);

static char
skip_separators (Walk *walk)
{
  for (; *walk->next != '\0' && strchr (" \t\r\n,:", *walk->next); walk->next++)
    walk->line += *walk->next == '\n';
  return *walk->next;
}

static void
skip_string (Walk *walk)
{
  for (walk->next++; *walk->next != '"'; walk->next++)
    walk->next += *walk->next == '\\';
  walk->next++;
}

static void
append_member_name (Walk *walk)
{
  const char *start = walk->next;
  g_autoptr (JsonNode) name = NULL;

  skip_string (walk);
  name = lanes_json_parse (start, walk->next - start, NULL);
  g_string_append_printf (walk->key, "%s%s", walk->key->len > 0 ? "." : "",
                          name ? json_node_get_string (name) : "");
}

static gboolean
walk_container (Walk *walk, GError **error)
{
  gboolean is_object = *walk->next++ == '{';
  gsize length = walk->key->len;

  for (guint i = 0; !strchr ("]}", skip_separators (walk)); i++)
    {
      gboolean is_new;

      if (is_object)
        append_member_name (walk);
      else
        g_string_append_printf (walk->key, "[%u]", i);

      is_new = g_hash_table_insert (walk->document->lines, g_strdup (walk->key->str),
                                    GUINT_TO_POINTER (walk->line));
      if (!is_new || walk->key->len > MAX_KEY)
        {
          lanes_fail (error, LANES_ERROR_INVALID, "%s",
                      is_new ? _ ("This key is too long.")
                             : _ ("This key is given twice. Merge the two."));
          return lanes_document_blame (walk->document, walk->key->str, error);
        }
      if (!walk_value (walk, error))
        return FALSE;
      g_string_truncate (walk->key, length);
    }
  walk->next++;
  return TRUE;
}

static gboolean
walk_value (Walk *walk, GError **error)
{
  char first = skip_separators (walk);

  if (first == '{' || first == '[')
    return walk_container (walk, error);
  if (first == '"')
    skip_string (walk);
  else
    walk->next += strcspn (walk->next, " \t\r\n,]}");
  return TRUE;
}

static GString *
decode (GBytes *bytes)
{
  gsize length;
  const char *data = g_bytes_get_data (bytes, &length);
  g_autofree char *converted = NULL;
  GString *text;
  gsize written;

  if (length >= 2 && (memcmp (data, "\xff\xfe", 2) == 0 || memcmp (data, "\xfe\xff", 2) == 0))
    converted = g_convert (data, length, "UTF-8", "UTF-16", NULL, &written, NULL);
  text = converted ? g_string_new_len (converted, written) : g_string_new_len (data, length);
  if (g_str_has_prefix (text->str, "\xef\xbb\xbf"))
    g_string_erase (text, 0, 3);
  return text;
}

LanesDocument *
lanes_document_new (const char *name, GBytes *bytes, GError **error)
{
  g_autoptr (LanesDocument) self = g_new0 (LanesDocument, 1);
  g_autoptr (GString) text = decode (bytes);
  g_autoptr (GString) key = g_string_new (NULL);
  Walk walk = { self, text->str, 1, key };

  self->name = lanes_text_line (name, 300);
  self->lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->root = lanes_json_parse_object (text->str, text->len, error);
  if (self->root == NULL)
    {
      g_prefix_error (error, "%s: ", self->name);
      return NULL;
    }
  return walk_value (&walk, error) ? g_steal_pointer (&self) : NULL;
}

void
lanes_document_free (LanesDocument *self)
{
  g_free (self->name);
  g_clear_pointer (&self->root, json_object_unref);
  g_hash_table_unref (self->lines);
  g_free (self);
}

JsonObject *
lanes_document_get_root (LanesDocument *self)
{
  return self->root;
}

gboolean
lanes_document_blame (LanesDocument *self, const char *key, GError **error)
{
  g_autofree char *shown = lanes_text_line (key, 80);
  guint line = GPOINTER_TO_UINT (g_hash_table_lookup (self->lines, key));

  /* Translators: a file, a line in it, and the key that is wrong. The reason follows. */
  g_prefix_error (error, _ ("%s, line %u, “%s”: "), self->name, MAX (line, 1), shown);
  return FALSE;
}
