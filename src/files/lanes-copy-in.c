#include "config.h"

#include "lanes-copy-in.h"

#include "lanes-copies.h"
#include "lanes-error.h"
#include "lanes-hazards.h"
#include "lanes-link-files.h"

#include <glib/gi18n.h>

void
lanes_copy_in_free (LanesCopyIn *self)
{
  for (guint i = 0; i < self->left_out->len; i++)
    g_free (g_array_index (self->left_out, LanesLeftOut, i).path);
  g_array_unref (self->left_out);
  g_free (self->lane_root);
  g_free (self->host_root);
  g_clear_pointer (&self->copies, g_ptr_array_unref);
  g_ptr_array_unref (self->entries);
  g_free (self);
}

static const char *
find_secret (const LanesCopyIn *self, const LanesEntry *entry)
{
  /* A file that was named through a link is known by both names. */
  const char *named =
      *entry->path == '\0' ? lanes_hazard_of_secret (self->transfer->host_path, "", 0) : NULL;
  g_autofree char *path = lanes_tree_join (self->host_root, entry->path);
  g_autofree char *head = g_malloc (LANES_HAZARD_HEAD_BYTES);
  g_auto (LanesFd) fd = lanes_tree_open_file (self->host_root, entry->path);
  gssize size = fd >= 0 ? read (fd, head, LANES_HAZARD_HEAD_BYTES) : 0;

  return named != NULL ? named : lanes_hazard_of_secret (path, head, MAX (size, 0));
}

static const char *
find_reason_to_leave (const LanesCopyIn *self, const LanesEntry *entry)
{
  if (entry->kind == LANES_ENTRY_OTHER)
    return _ ("a special file, unreadable, or oddly named");
  return entry->kind == LANES_ENTRY_FILE && !self->include_secrets ? find_secret (self, entry)
                                                                   : NULL;
}

static gboolean
gather_in_thread (gpointer data, GError **error)
{
  LanesCopyIn *self = data;
  g_autoptr (GPtrArray) found = NULL;

  self->host_root = lanes_tree_resolve (self->transfer->host_path, "/");
  if (!g_utf8_validate (self->host_root, -1, NULL))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” leads to a path that is not UTF-8."),
                       self->transfer->host_path);
  if ((self->copies = lanes_copies_load (self->transfer->record, error)) == NULL ||
      (found = lanes_tree_scan (self->host_root, self->transfer->exclude, self->cancellable,
                                error)) == NULL)
    return FALSE;

  for (guint i = 0; i < found->len; i++)
    {
      const LanesEntry *entry = found->pdata[i];
      const char *reason = find_reason_to_leave (self, entry);

      if (reason != NULL && i == 0)
        return lanes_fail (error, LANES_ERROR_DENIED,
                           _ ("“%s” looks like %s, so it was not copied. To copy it anyway, add "
                              "--include-secrets."),
                           self->transfer->host_path, reason);

      if (reason != NULL)
        {
          g_array_append_vals (self->left_out, &(LanesLeftOut){ g_strdup (entry->path), reason },
                               1);
          continue;
        }

      g_ptr_array_add (self->entries, lanes_entry_copy (entry));
      self->n_files += entry->kind != LANES_ENTRY_FOLDER;
      self->bytes += entry->size;
    }

  return TRUE;
}

static gboolean
record_in_thread (gpointer data, GError **error)
{
  LanesCopyIn *self = data;
  const char *below;
  LanesCopy *copy = lanes_copies_find (self->copies, self->lane_root, self->host_root, &below);

  if (copy == NULL || *below == '\0')
    copy =
        lanes_copies_add (self->copies, self->lane_root, self->host_root, self->transfer->exclude);

  for (guint i = 0; i < self->entries->len; i++)
    lanes_copy_set (copy, below, self->entries->pdata[i]);
  return lanes_copies_save (self->copies, self->transfer->record, error);
}

LanesCopyIn *
lanes_copy_in_gather (const LanesTransfer *transfer,
                      gboolean include_secrets,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (LanesCopyIn) self = g_new (LanesCopyIn, 1);

  *self = (LanesCopyIn){
    .left_out = g_array_new (FALSE, FALSE, sizeof (LanesLeftOut)),
    .transfer = transfer,
    .cancellable = cancellable,
    .include_secrets = include_secrets,
    .entries = lanes_entries_new (),
  };
  return lanes_await_thread (gather_in_thread, self, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
lanes_copy_in_send (LanesCopyIn *self, gboolean overwrite, GError **error)
{
  const LanesTransfer *transfer = self->transfer;
  g_autofree char *source = g_canonicalize_filename (transfer->host_path, "/");
  g_autofree char *name = g_path_get_basename (source);
  LanesPut put = {
    self->host_root, self->entries, *transfer->lane_path != '\0' ? transfer->lane_path : name, name,
    overwrite,       &self->sent
  };

  self->lane_root = lanes_link_put_tree (transfer->link, &put, self->cancellable, error);
  return self->lane_root != NULL && lanes_await_thread (record_in_thread, self, error);
}
