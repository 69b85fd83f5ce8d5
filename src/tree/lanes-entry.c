#include "config.h"

#include "lanes-entry.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

#define MAX_LIST_BYTES (32 * 1024 * 1024)
#define MAX_TEXT_BYTES 4095

LanesEntry *
lanes_entry_new (const char *path, LanesEntryKind kind)
{
  LanesEntry entry = { .path = g_strdup (path), .kind = kind, .content = g_strdup ("") };

  return g_memdup2 (&entry, sizeof entry);
}

LanesEntry *
lanes_entry_copy (const LanesEntry *self)
{
  LanesEntry entry = { g_strdup (self->path), self->kind, self->executable, self->size,
                       g_strdup (self->content) };

  return g_memdup2 (&entry, sizeof entry);
}

void
lanes_entry_free (LanesEntry *self)
{
  g_free (self->path);
  g_free (self->content);
  g_free (self);
}

gboolean
lanes_entry_equal (const LanesEntry *a, const LanesEntry *b)
{
  return a->kind == b->kind && a->executable == b->executable &&
         g_str_equal (a->content, b->content);
}

gboolean
lanes_entry_name_is_valid (const char *name)
{
  if (*name == '\0' || g_str_equal (name, ".") || g_str_equal (name, "..") ||
      strlen (name) > NAME_MAX || !g_utf8_validate (name, -1, NULL))
    return FALSE;

  for (const char *p = name; *p != '\0'; p++)
    if (*p == '/' || g_ascii_iscntrl (*p))
      return FALSE;

  return TRUE;
}

GPtrArray *
lanes_entries_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_entry_free);
}

/* A list is its size in four bytes, then for each entry “path␀content␀kind executable size␀”. */
gboolean
lanes_entries_write (GPtrArray *entries,
                     GOutputStream *stream,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GString) list = g_string_new ("size");
  guint32 size;

  for (guint i = 0; i < entries->len; i++)
    {
      const LanesEntry *entry = entries->pdata[i];
      g_autofree char *numbers =
          g_strdup_printf ("%d %d %" G_GUINT64_FORMAT, entry->kind, entry->executable, entry->size);
      const char *fields[] = { entry->path, entry->content, numbers };

      for (gsize k = 0; k < G_N_ELEMENTS (fields); k++)
        g_string_append_len (list, fields[k], strlen (fields[k]) + 1);
    }

  size = GUINT32_TO_BE (list->len - sizeof size);
  memcpy (list->str, &size, sizeof size);
  return g_output_stream_write_all (stream, list->str, list->len, NULL, cancellable, error);
}

static gboolean
path_is_valid (const char *path)
{
  g_auto (GStrv) steps = g_strsplit (path, "/", -1);

  for (guint i = 0; steps[i] != NULL; i++)
    if (i == LANES_TREE_MAX_DEPTH || !lanes_entry_name_is_valid (steps[i]))
      return FALSE;

  return TRUE;
}

static LanesEntry *
parse_entry (const char **cursor, const char *end)
{
  g_autoptr (LanesEntry) entry = NULL;
  g_auto (GStrv) numbers = NULL;
  const char *fields[3];
  guint64 kind, size;

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      const char *nul = memchr (*cursor, '\0', end - *cursor);

      if (nul == NULL || nul - *cursor > MAX_TEXT_BYTES || !g_utf8_validate (*cursor, -1, NULL))
        return NULL;
      fields[i] = *cursor;
      *cursor = nul + 1;
    }

  numbers = g_strsplit (fields[2], " ", 3);
  if (!path_is_valid (fields[0]) || g_strv_length (numbers) != 3 ||
      !g_ascii_string_to_unsigned (numbers[0], 10, LANES_ENTRY_ABSENT, LANES_ENTRY_OTHER, &kind,
                                   NULL) ||
      !g_ascii_string_to_unsigned (numbers[2], 10, 0, kind == LANES_ENTRY_FILE ? G_MAXINT64 : 0,
                                   &size, NULL))
    return NULL;

  entry = lanes_entry_new (fields[0], kind);
  entry->executable = kind == LANES_ENTRY_FILE && g_str_equal (numbers[1], "1");
  entry->size = size;
  g_free (entry->content);
  entry->content = g_strdup (fields[1]);
  return g_steal_pointer (&entry);
}

static gboolean
has_place (GHashTable *seen, const LanesEntry *entry)
{
  const char *slash = strrchr (entry->path, '/');
  g_autofree char *above = g_strndup (entry->path, slash != NULL ? slash - entry->path : 0);
  const LanesEntry *parent = g_hash_table_lookup (seen, above);

  return *entry->path == '\0' || (parent != NULL && parent->kind == LANES_ENTRY_FOLDER);
}

static GPtrArray *
parse_entries (const char *cursor, const char *end, gboolean partial)
{
  g_autoptr (GPtrArray) entries = lanes_entries_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  guint64 total = 0;

  while (cursor < end)
    {
      LanesEntry *entry = parse_entry (&cursor, end);

      if (entry == NULL)
        return NULL;

      g_ptr_array_add (entries, entry);
      total += entry->size;
      if (entries->len > LANES_TREE_MAX_ENTRIES)
        return NULL;
      if (!partial && (total > LANES_TREE_MAX_BYTES || entry->kind == LANES_ENTRY_ABSENT ||
                       !has_place (seen, entry)))
        return NULL;
      if (!g_hash_table_insert (seen, entry->path, entry))
        return NULL;
    }

  return partial || entries->len > 0 ? g_steal_pointer (&entries) : NULL;
}

GPtrArray *
lanes_entries_read (GInputStream *stream,
                    gboolean partial,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autofree char *list = NULL;
  GPtrArray *entries = NULL;
  guint32 size = 0;
  gsize count;

  if (!g_input_stream_read_all (stream, &size, sizeof size, &count, cancellable, error))
    return NULL;

  size = GUINT32_FROM_BE (size);
  if (count == sizeof size && size <= MAX_LIST_BYTES)
    {
      list = g_malloc (size + 1);
      if (!g_input_stream_read_all (stream, list, size, &count, cancellable, error))
        return NULL;
      if (count == size)
        entries = parse_entries (list, list + size, partial);
    }

  if (entries == NULL)
    lanes_fail (error, LANES_ERROR_FAILED,
                _ ("The list of files is malformed or too long. Nothing was copied."));
  return entries;
}
