#include "config.h"

#include "lanes-kit-archive.h"

#include "lanes-error.h"
#include "lanes-layout.h"
#include "lanes-paths.h"
#include "lanes-podman.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ArchiveEntry, archive_entry_free)

static gboolean
fail (Archive *archive, GError **error)
{
  return lanes_fail (error, LANES_ERROR_FAILED, _ ("Cannot pack the guest program: %s"),
                     archive_error_string (archive));
}

static gboolean
add (Archive *archive,
     const char *path,
     mode_t mode,
     int owner,
     const char *data,
     gsize size,
     GError **error)
{
  g_autoptr (ArchiveEntry) entry = archive_entry_new ();

  archive_entry_set_pathname (entry, g_path_skip_root (path) ?: path);
  archive_entry_set_mode (entry, mode);
  archive_entry_set_uid (entry, owner);
  archive_entry_set_gid (entry, owner);
  archive_entry_set_size (entry, (gint64) size);
  archive_entry_set_mtime (entry, time (NULL), 0);

  if (archive_write_header (archive, entry) != ARCHIVE_OK ||
      (size > 0 && archive_write_data (archive, data, size) != (gssize) size))
    return fail (archive, error);
  return TRUE;
}

static gboolean
add_program (Archive *archive, const char *target, const char *source, GError **error)
{
  g_autofree char *data = NULL;
  gsize size;

  return g_file_get_contents (source, &data, &size, error) &&
         add (archive, target, S_IFREG | 0755, 0, data, size, error);
}

static gboolean
add_kit (Archive *archive, GError **error)
{
  g_autofree char *kit = lanes_program_path (LANES_PROGRAM_KIT);
  g_autoptr (GDir) dir = g_dir_open (kit, 0, error);
  const char *name;

  if (dir == NULL || !add (archive, LANES_GUEST_KIT, S_IFDIR | 0755, 0, NULL, 0, error))
    return FALSE;

  while ((name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *source = g_build_filename (kit, name, NULL);
      g_autofree char *target = g_build_filename (LANES_GUEST_KIT, name, NULL);

      if (!add_program (archive, target, source, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_for_container (Archive *archive, GError **error)
{
  return add_kit (archive, error) &&
         add (archive, LANES_GUEST_HOME, S_IFDIR | 0755, LANES_GUEST_UID, NULL, 0, error) &&
         add (archive, "/tmp", S_IFDIR | 01777, 0, NULL, 0, error) &&
         add (archive, "/etc/hosts", S_IFREG | 0644, 0, LANES_GUEST_HOSTS,
              strlen (LANES_GUEST_HOSTS), error);
}

typedef struct
{
  GPtrArray *names; /* NULL for what a container needs */
  GPtrArray *paths;
  int fd;
} Packing;

static gboolean
write_in_thread (gpointer data, GError **error)
{
  const Packing *packing = data;
  g_autoptr (Archive) archive = archive_write_new ();

  if (archive_write_set_format_ustar (archive) != ARCHIVE_OK ||
      archive_write_open_fd (archive, packing->fd) != ARCHIVE_OK)
    return fail (archive, error);

  if (packing->names == NULL && !add_for_container (archive, error))
    return FALSE;
  for (guint i = 0; packing->names != NULL && i < packing->names->len; i++)
    if (!add_program (archive, packing->names->pdata[i], packing->paths->pdata[i], error))
      return FALSE;

  return archive_write_close (archive) == ARCHIVE_OK || fail (archive, error);
}

int
lanes_kit_archive_open_files (GPtrArray *names, GPtrArray *paths, GError **error)
{
  int fd = memfd_create ("lanes-kit", MFD_CLOEXEC);
  Packing packing = { names, paths, fd };

  if (fd < 0)
    {
      lanes_fail_errno (error, _ ("Cannot pack the guest program"));
      return -1;
    }
  if (!lanes_await_thread (write_in_thread, &packing, error))
    {
      close (fd);
      return -1;
    }
  lseek (fd, 0, SEEK_SET);
  return fd;
}

/* Podman copies its standard input to a temporary file, which some versions never remove. */
gboolean
lanes_kit_archive_copy_into (const char *container, const char *spool, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = lanes_podman_new_launcher (G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *root = g_strconcat (container, ":/", NULL);
  int archive = lanes_kit_archive_open_files (NULL, NULL, error);
  gboolean copied;

  if (archive < 0)
    return FALSE;
  g_subprocess_launcher_take_stdin_fd (launcher, archive);
  if (g_mkdir_with_parents (spool, 0700) != 0)
    return lanes_fail_errno (error, _ ("Cannot pack the guest program"));

  g_subprocess_launcher_setenv (launcher, "TMPDIR", spool, TRUE);
  copied = lanes_podman_run_step (launcher, LANES_ARGV ("cp", "--archive=false", "-", root), error);
  lanes_remove_tree (spool, NULL);
  return copied;
}
