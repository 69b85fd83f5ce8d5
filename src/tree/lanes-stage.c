#include "config.h"

#include "lanes-stage.h"

#include "lanes-error.h"
#include "lanes-paths.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define CHUNK_BYTES ((gsize) 64 * 1024)

struct _LanesStage
{
  char *root;
  char *folder;
  GPtrArray *entries;
};

void
lanes_stage_free (LanesStage *self)
{
  lanes_remove_tree (self->folder, NULL);
  g_free (self->root);
  g_free (self->folder);
  g_ptr_array_unref (self->entries);
  g_free (self);
}

char *
lanes_stage_dup_path (LanesStage *self, guint index)
{
  return g_strdup_printf ("%s/%u", self->folder, index);
}

static char *
find_nearest_folder (const char *root)
{
  char *path = g_strdup (root);
  struct stat status;

  while (lstat (path, &status) != 0 || !S_ISDIR (status.st_mode))
    {
      g_autofree char *below = path;

      path = g_path_get_dirname (below);
    }

  return path;
}

static gboolean
has_room (const char *folder, GPtrArray *entries)
{
  struct statvfs disk;
  guint64 bytes = 0;

  for (guint i = 0; i < entries->len; i++)
    bytes += ((LanesEntry *) entries->pdata[i])->size;

  return statvfs (folder, &disk) != 0 || disk.f_blocks == 0 ||
         bytes <= (guint64) disk.f_bavail * disk.f_frsize;
}

static gboolean
receive_file (const char *staged,
              const LanesEntry *entry,
              const char *shown,
              GInputStream *stream,
              GCancellable *cancellable,
              GError **error)
{
  int fd = open (staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, entry->executable ? 0777 : 0666);
  g_autoptr (GOutputStream) file = fd >= 0 ? g_unix_output_stream_new (fd, TRUE) : NULL;
  g_autoptr (GChecksum) checksum = NULL;
  g_autofree guint8 *chunk = NULL;
  guint64 left = entry->size;
  gssize count = 1;

  if (file == NULL)
    return lanes_fail_errno (error, _ ("Could not write “%s”"), shown);

  checksum = g_checksum_new (G_CHECKSUM_SHA256);
  chunk = g_malloc (CHUNK_BYTES);
  for (; left > 0 && count > 0; left -= count)
    {
      count = g_input_stream_read (stream, chunk, MIN (CHUNK_BYTES, left), cancellable, error);
      if (count < 0 || !g_output_stream_write_all (file, chunk, count, NULL, NULL, error))
        return FALSE;
      g_checksum_update (checksum, chunk, count);
    }

  if (left > 0 || !g_str_equal (g_checksum_get_string (checksum), entry->content))
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("“%s” changed while it was being read. Nothing was copied; try again."),
                       shown);
  return g_output_stream_close (file, NULL, error);
}

static gboolean
receive_entry (LanesStage *self,
               guint index,
               GInputStream *stream,
               GCancellable *cancellable,
               GError **error)
{
  const LanesEntry *entry = self->entries->pdata[index];
  g_autofree char *staged = lanes_stage_dup_path (self, index);
  g_autofree char *shown =
      *entry->path != '\0' ? g_strdup (entry->path) : g_path_get_basename (self->root);

  if (entry->kind == LANES_ENTRY_LINK && symlink (entry->content, staged) != 0)
    return lanes_fail_errno (error, _ ("Could not write “%s”"), shown);
  return entry->kind != LANES_ENTRY_FILE ||
         receive_file (staged, entry, shown, stream, cancellable, error);
}

LanesStage *
lanes_stage_receive (const char *root,
                     GPtrArray *entries,
                     GInputStream *stream,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autofree char *nearest = find_nearest_folder (root);
  g_autofree char *folder = g_build_filename (nearest, ".lanes-copy-XXXXXX", NULL);
  g_autoptr (LanesStage) self = NULL;

  if (!has_room (nearest, entries))
    {
      lanes_fail (error, LANES_ERROR_FAILED,
                  _ ("There is not enough room in “%s”. Nothing was copied."), nearest);
      return NULL;
    }
  if (g_mkdtemp (folder) == NULL)
    {
      lanes_fail_errno (error, _ ("Could not write in “%s”"), nearest);
      return NULL;
    }

  self = g_new (LanesStage, 1);
  *self = (LanesStage){ g_strdup (root), g_steal_pointer (&folder), g_ptr_array_ref (entries) };
  for (guint i = 0; i < entries->len; i++)
    if (!receive_entry (self, i, stream, cancellable, error))
      return NULL;

  return g_steal_pointer (&self);
}

static gboolean
inherit_permissions (const char *staged, const LanesEntry *entry, int folder, const char *name)
{
  struct stat old;
  mode_t mode;

  if (entry->kind != LANES_ENTRY_FILE || fstatat (folder, name, &old, AT_SYMLINK_NOFOLLOW) != 0 ||
      !S_ISREG (old.st_mode))
    return TRUE;

  mode = old.st_mode & 0666;
  return chmod (staged, entry->executable ? mode | S_IXUSR | (mode & 0044) >> 2 : mode) == 0;
}

static gboolean
move_without_replacing (const char *staged, int folder, const char *name)
{
  if (renameat2 (AT_FDCWD, staged, folder, name, RENAME_NOREPLACE) == 0)
    return TRUE;

  /* Network file systems lack that flag. */
  return errno == EINVAL && linkat (AT_FDCWD, staged, folder, name, 0) == 0;
}

static gboolean
place (const char *staged, const LanesEntry *entry, int folder, const char *name, gboolean replace)
{
  if (entry->kind == LANES_ENTRY_ABSENT)
    return unlinkat (folder, name, 0) == 0;
  if (entry->kind == LANES_ENTRY_FOLDER)
    return mkdirat (folder, name, 0777) == 0 || errno == EEXIST;
  if (!replace)
    return move_without_replacing (staged, folder, name);

  return inherit_permissions (staged, entry, folder, name) &&
         renameat (AT_FDCWD, staged, folder, name) == 0;
}

gboolean
lanes_stage_commit (LanesStage *self, guint index, gboolean replace, GError **error)
{
  const LanesEntry *entry = self->entries->pdata[index];
  g_autofree char *staged = lanes_stage_dup_path (self, index);
  g_autofree char *shown = lanes_tree_join (self->root, entry->path);
  g_autofree char *name = NULL;
  g_auto (LanesFd) folder =
      lanes_tree_open_parent (self->root, entry->path, entry->kind != LANES_ENTRY_ABSENT, &name);

  return (folder >= 0 && place (staged, entry, folder, name, replace)) ||
         lanes_fail_errno (error, _ ("The copy stopped at “%s”"), shown);
}
