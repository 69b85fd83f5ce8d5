#include "config.h"

#include "lanes-copies.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

#define VERSION 1
#define COPIES_TYPE "a(ssasa(sybts))"

static void
copy_free (gpointer data)
{
  LanesCopy *self = data;

  g_free (self->lane_root);
  g_free (self->host_root);
  g_strfreev (self->exclude);
  g_hash_table_unref (self->entries);
  g_free (self);
}

const char *
lanes_path_get_below (const char *root, const char *path)
{
  gsize length = strlen (root);

  if (!g_str_has_prefix (path, root))
    return NULL;
  if (length == 0 || root[length - 1] == '/' || path[length] == '\0')
    return path + length;
  return path[length] == '/' ? path + length + 1 : NULL;
}

static LanesCopy *
append (GPtrArray *copies, const char *lane_root, const char *host_root, const char *const *exclude)
{
  LanesCopy *copy = g_new (LanesCopy, 1);

  *copy = (LanesCopy){ g_strdup (lane_root), g_strdup (host_root), g_strdupv ((GStrv) exclude),
                       g_hash_table_new_full (g_str_hash, g_str_equal, NULL,
                                              (GDestroyNotify) lanes_entry_free) };
  g_ptr_array_add (copies, copy);
  return copy;
}

LanesCopy *
lanes_copies_add (GPtrArray *copies,
                  const char *lane_root,
                  const char *host_root,
                  const char *const *exclude)
{
  for (guint i = copies->len; i > 0; i--)
    {
      const LanesCopy *old = copies->pdata[i - 1];
      const char *below = lanes_path_get_below (lane_root, old->lane_root);

      if (below != NULL &&
          (*below == '\0' ||
           g_strcmp0 (below, lanes_path_get_below (host_root, old->host_root)) == 0))
        g_ptr_array_remove_index (copies, i - 1);
    }

  return append (copies, lane_root, host_root, exclude);
}

LanesCopy *
lanes_copies_find (GPtrArray *copies,
                   const char *lane_root,
                   const char *host_root,
                   const char **below)
{
  for (guint i = 0; i < copies->len; i++)
    {
      LanesCopy *copy = copies->pdata[i];

      *below = lanes_path_get_below (copy->lane_root, lane_root);
      if (*below != NULL &&
          g_strcmp0 (*below, lanes_path_get_below (copy->host_root, host_root)) == 0)
        return copy;
    }

  *below = "";
  return NULL;
}

const LanesEntry *
lanes_copy_get (LanesCopy *self, const char *below, const char *path)
{
  g_autofree char *whole = g_build_filename (below, path, NULL);

  return g_hash_table_lookup (self->entries, whole);
}

void
lanes_copy_set (LanesCopy *self, const char *below, const LanesEntry *entry)
{
  g_autoptr (LanesEntry) own = lanes_entry_copy (entry);
  char *path = g_build_filename (below, entry->path, NULL);

  g_free (own->path);
  own->path = path;
  if (entry->kind == LANES_ENTRY_ABSENT)
    g_hash_table_remove (self->entries, path);
  else
    g_hash_table_replace (self->entries, path, g_steal_pointer (&own));
}

static void
read_copy (GPtrArray *copies, GVariant *value)
{
  g_autoptr (GVariantIter) entries = NULL;
  g_autofree const char **exclude = NULL;
  const char *lane_root, *host_root;
  LanesEntry entry;
  LanesCopy *copy;
  guint8 kind;

  g_variant_get (value, "(&s&s^a&sa(sybts))", &lane_root, &host_root, &exclude, &entries);
  copy = append (copies, lane_root, host_root, exclude);
  while (g_variant_iter_next (entries, "(&sybt&s)", &entry.path, &kind, &entry.executable,
                              &entry.size, &entry.content))
    {
      entry.kind = kind;
      lanes_copy_set (copy, "", &entry);
    }
}

GPtrArray *
lanes_copies_load (const char *path, GError **error)
{
  g_autoptr (GPtrArray) copies = g_ptr_array_new_with_free_func (copy_free);
  g_autoptr (GVariant) file = NULL;
  g_autoptr (GVariant) list = NULL;
  char *contents;
  guint32 version;
  gsize size;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&copies);
  if (!g_file_get_contents (path, &contents, &size, error))
    return NULL;

  file = g_variant_ref_sink (
      g_variant_new_from_data (G_VARIANT_TYPE ("(uv)"), contents, size, FALSE, g_free, contents));
  g_variant_get (file, "(uv)", &version, &list);
  if (version != VERSION || !g_variant_is_of_type (list, G_VARIANT_TYPE (COPIES_TYPE)))
    {
      lanes_fail (error, LANES_ERROR_FAILED,
                  _ ("“%s” is damaged, or from a newer version of Lanes."), path);
      return NULL;
    }

  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) value = g_variant_get_child_value (list, i);

      read_copy (copies, value);
    }

  return g_steal_pointer (&copies);
}

gboolean
lanes_copies_save (GPtrArray *copies, const char *path, GError **error)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (COPIES_TYPE));
  g_autoptr (GVariant) file = NULL;

  for (guint i = 0; i < copies->len; i++)
    {
      const LanesCopy *copy = copies->pdata[i];
      GVariantBuilder entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sybts)"));
      const LanesEntry *entry;
      GHashTableIter iter;

      g_hash_table_iter_init (&iter, copy->entries);
      while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &entry))
        g_variant_builder_add (&entries, "(sybts)", entry->path, entry->kind, entry->executable,
                               entry->size, entry->content);
      g_variant_builder_add (&list, "(ss^asa(sybts))", copy->lane_root, copy->host_root,
                             copy->exclude, &entries);
    }

  file = g_variant_ref_sink (g_variant_new ("(uv)", VERSION, g_variant_builder_end (&list)));
  return g_file_set_contents_full (path, g_variant_get_data (file),
                                   (gssize) g_variant_get_size (file),
                                   G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}
