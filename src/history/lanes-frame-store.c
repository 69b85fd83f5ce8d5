#include "config.h"

#include "lanes-frame-store.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "lanes-error.h"
#include "lanes-options.h"

#define BLOCK_BYTES 4096

typedef struct
{
  gint64 frame;
  guint64 bytes;
} Entry;

/* The frames of one lane. It is never empty. */
typedef struct
{
  char *lane_id;
  GQueue entries; /* oldest first */
  guint64 bytes;
} Reel;

struct _LanesFrameStore
{
  char *folder;
  GHashTable *reels; /* by lane; NULL until the folder is read */
  guint64 bytes;
};

LanesFrameStore *
lanes_frame_store_new (const char *folder)
{
  LanesFrameStore *self = g_new0 (LanesFrameStore, 1);

  self->folder = g_strdup (folder);
  return self;
}

void
lanes_frame_store_free (LanesFrameStore *self)
{
  g_clear_pointer (&self->reels, g_hash_table_unref);
  g_free (self->folder);
  g_free (self);
}

static void
reel_free (gpointer data)
{
  Reel *reel = data;

  g_queue_clear_full (&reel->entries, g_free);
  g_free (reel->lane_id);
  g_free (reel);
}

static char *
build_path (LanesFrameStore *self, const char *lane_id, gint64 frame)
{
  return g_strdup_printf ("%s/%s/%" G_GINT64_FORMAT, self->folder, lane_id, frame);
}

static Reel *
add_entry (LanesFrameStore *self, const char *lane_id, gint64 frame, guint64 size)
{
  Entry entry = { frame, (size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES };
  Reel *reel = g_hash_table_lookup (self->reels, lane_id);

  if (reel == NULL)
    {
      reel = g_new0 (Reel, 1);
      reel->lane_id = g_strdup (lane_id);
      g_hash_table_insert (self->reels, reel->lane_id, reel);
    }
  g_queue_push_tail (&reel->entries, g_memdup2 (&entry, sizeof entry));
  reel->bytes += entry.bytes;
  self->bytes += entry.bytes;
  return reel;
}

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer unused)
{
  return ((const Entry *) a)->frame < ((const Entry *) b)->frame ? -1 : 1;
}

static void
list_reel (LanesFrameStore *self, const char *lane_id)
{
  g_autofree char *folder = g_build_filename (self->folder, lane_id, NULL);
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  Reel *reel = NULL;
  const char *name;

  while (files != NULL && (name = g_dir_read_name (files)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf info;
      gint64 frame;

      if (g_ascii_string_to_signed (name, 10, 1, G_MAXINT64, &frame, NULL) &&
          g_lstat (path, &info) == 0)
        reel = add_entry (self, lane_id, frame, info.st_size);
    }
  if (reel != NULL)
    g_queue_sort (&reel->entries, compare_entries, NULL);
}

static void
ensure_listed (LanesFrameStore *self)
{
  g_autoptr (GDir) folders = NULL;
  const char *lane_id;

  if (self->reels != NULL)
    return;
  self->reels = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, reel_free);
  folders = g_dir_open (self->folder, 0, NULL);
  while (folders != NULL && (lane_id = g_dir_read_name (folders)) != NULL)
    list_reel (self, lane_id);
}

gboolean
lanes_frame_store_write (LanesFrameStore *self,
                         const char *lane_id,
                         gint64 frame,
                         GBytes *picture,
                         GError **error)
{
  g_autofree char *path = build_path (self, lane_id, frame);
  g_autofree char *folder = g_path_get_dirname (path);
  gsize size;
  const char *data = g_bytes_get_data (picture, &size);

  ensure_listed (self);
  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);
  if (!g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, error))
    {
      g_unlink (path);
      return FALSE;
    }
  add_entry (self, lane_id, frame, size);
  return TRUE;
}

GBytes *
lanes_frame_store_read (LanesFrameStore *self, const char *lane_id, gint64 frame, GError **error)
{
  g_autofree char *path = build_path (self, lane_id, frame);
  char *data;
  gsize size;

  if (lanes_name_is_valid (lane_id) && g_file_get_contents (path, &data, &size, NULL))
    return g_bytes_new_take (data, size);
  lanes_fail (
      error, LANES_ERROR_UNAVAILABLE,
      _ ("This frame is no longer kept. A larger limit on the history keeps frames longer."));
  return NULL;
}

static Reel *
choose_reel_to_trim (LanesFrameStore *self)
{
  Reel *oldest = NULL, *reel;
  GHashTableIter reels;

  g_hash_table_iter_init (&reels, self->reels);
  while (g_hash_table_iter_next (&reels, NULL, (gpointer *) &reel))
    {
      if (reel->bytes > self->bytes / 2)
        return reel;
      if (oldest == NULL ||
          compare_entries (reel->entries.head->data, oldest->entries.head->data, NULL) < 0)
        oldest = reel;
    }
  return oldest;
}

guint64
lanes_frame_store_trim (LanesFrameStore *self, guint64 room, gint64 *last_dropped)
{
  Reel *reel;

  ensure_listed (self);
  while (self->bytes > room && (reel = choose_reel_to_trim (self)) != NULL)
    {
      g_autofree Entry *entry = g_queue_pop_head (&reel->entries);
      g_autofree char *path = build_path (self, reel->lane_id, entry->frame);
      g_autofree char *folder = g_path_get_dirname (path);

      g_unlink (path);
      reel->bytes -= entry->bytes;
      self->bytes -= entry->bytes;
      *last_dropped = MAX (*last_dropped, entry->frame);
      if (g_queue_is_empty (&reel->entries))
        {
          g_rmdir (folder);
          g_hash_table_remove (self->reels, reel->lane_id);
        }
    }
  return self->bytes;
}
