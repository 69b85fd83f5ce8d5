#include "config.h"

#include "lanes-disks.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-units.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#define MIN_ROOM (256 * LANES_MB)
#define LOCK_INTERVAL 50

/* The file is sparse, and costs only what the kit does. */
#define KIT_DISK_SIZE "256M"

gboolean
lanes_disks_check_room (const char *folder, GError **error)
{
  g_autofree char *room = NULL;
  g_autofree char *needed = NULL;
  struct statvfs disk;

  if (statvfs (folder, &disk) < 0)
    return lanes_fail_errno (error, _ ("Could not read %s"), folder);
  if (disk.f_bavail * disk.f_frsize >= MIN_ROOM)
    return TRUE;

  room = lanes_size_format (disk.f_bavail * disk.f_frsize);
  needed = lanes_size_format (MIN_ROOM);
  return lanes_fail (
      error, LANES_ERROR_UNAVAILABLE,
      _ ("The disk is full: %s has %s free, and a VM lane needs %s. Free some space."), folder,
      room, needed);
}

static gboolean
run (const char *const *argv, GCancellable *cancellable, GError **error)
{
  g_autofree char *output = lanes_process_run (NULL, argv, cancellable, error);

  return output != NULL;
}

static gboolean
create_overlay (const LanesMachine *machine, GCancellable *cancellable, GError **error)
{
  const LanesBoot *boot = machine->boot;
  g_autofree char *path = g_build_filename (machine->folder, LANES_MACHINE_DISK, NULL);
  g_autofree char *size = g_strdup_printf ("%" G_GUINT64_FORMAT, boot->disk_size);

  /* With -u, qemu-img does not open the base. */
  const char *const argv[] = { "qemu-img", "create", "-q",       "-u", "-f", "qcow2", "-F",
                               "raw",      "-b",     boot->disk, path, size, NULL };

  return run (argv, cancellable, error);
}

static gboolean
create_kit (const LanesMachine *machine, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = g_build_filename (machine->folder, LANES_MACHINE_KIT, NULL);
  g_autofree char *kit = lanes_program_path (LANES_PROGRAM_KIT);
  g_autofree char *program = lanes_find_system_program ("mke2fs");
  const char *const argv[] = { program != NULL ? program : "mke2fs",
                               "-q",
                               "-t",
                               "ext4",
                               "-b",
                               "4096",
                               "-N",
                               "256",
                               "-O",
                               "^has_journal,^resize_inode",
                               "-L",
                               "lanes-kit",
                               "-d",
                               kit,
                               path,
                               KIT_DISK_SIZE,
                               NULL };

  return run (argv, cancellable, error);
}

static gboolean
copy_nvram (const LanesMachine *machine, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) source = g_file_new_for_path (machine->boot->nvram);
  g_autoptr (GFile) target = g_file_new_build_filename (machine->folder, LANES_MACHINE_NVRAM, NULL);

  g_file_copy_async (source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS, G_PRIORITY_DEFAULT,
                     cancellable, NULL, NULL, LANES_AWAIT);
  return g_file_copy_finish (source, lanes_await (), error);
}

gboolean
lanes_disks_create (const LanesMachine *machine, GCancellable *cancellable, GError **error)
{
  return create_overlay (machine, cancellable, error) &&
         (!machine->has_guest || create_kit (machine, cancellable, error)) &&
         (machine->boot->nvram == NULL || copy_nvram (machine, cancellable, error));
}

static const char *const disk_names[] = { LANES_MACHINE_DISK, LANES_MACHINE_KIT,
                                          LANES_MACHINE_NVRAM };

gboolean
lanes_disks_exist (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, LANES_MACHINE_DISK, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

gboolean
lanes_disks_remove (const char *folder, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (disk_names); i++)
    {
      g_autofree char *path = g_build_filename (folder, disk_names[i], NULL);

      if (!lanes_remove_tree (path, error))
        return FALSE;
    }
  return TRUE;
}

/* A file that is not there is no error. One that is comes whole or not at all. */
static LANES_SUSPENDS gboolean
bring (const char *from,
       const char *to,
       const char *name,
       gboolean may_link,
       GCancellable *cancellable,
       GError **error)
{
  g_autofree char *source = g_build_filename (from, name, NULL);
  g_autofree char *target = g_build_filename (to, name, NULL);
  g_autofree char *partial = g_strconcat (target, ".part", NULL);
  const char *const argv[] = { "cp", "--reflink=auto", "--", source, partial, NULL };

  if (!g_file_test (source, G_FILE_TEST_EXISTS) || (may_link && link (source, target) == 0))
    return TRUE;
  return run (argv, cancellable, error) &&
         (g_rename (partial, target) == 0 ||
          lanes_fail_errno (error, _ ("Could not write %s"), target));
}

gboolean
lanes_disks_share (const char *from,
                   const char *to,
                   const char *const *names,
                   GCancellable *cancellable,
                   GError **error)
{
  for (; *names != NULL; names++)
    if (!bring (from, to, *names, TRUE, cancellable, error))
      return FALSE;
  return TRUE;
}

gboolean
lanes_disks_copy (const char *from, const char *to, GCancellable *cancellable, GError **error)
{
  return bring (from, to, LANES_MACHINE_KIT, TRUE, cancellable, error) &&
         bring (from, to, LANES_MACHINE_NVRAM, FALSE, cancellable, error) &&
         bring (from, to, LANES_MACHINE_DISK, FALSE, cancellable, error) &&
         (lanes_disks_exist (to) ||
          lanes_fail (error, LANES_ERROR_FAILED, _ ("There is no disk in %s."), from));
}

static gboolean
flush_file (const char *folder, const char *name, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  gboolean flushed = (fd >= 0 ? fsync (fd) == 0 : errno == ENOENT) ||
                     lanes_fail_errno (error, _ ("Could not write %s"), path);

  if (fd >= 0)
    close (fd);
  return flushed;
}

static gboolean
flush_all (gpointer folder, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (disk_names); i++)
    if (!flush_file (folder, disk_names[i], error))
      return FALSE;
  return flush_file (folder, NULL, error);
}

gboolean
lanes_disks_flush (const char *folder, GError **error)
{
  return lanes_await_thread (flush_all, (gpointer) folder, error);
}

guint64
lanes_disks_measure_overlay (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, LANES_MACHINE_DISK, NULL);
  GStatBuf status;

  return g_stat (path, &status) == 0 ? (guint64) status.st_blocks * S_BLKSIZE : 0;
}

int
lanes_disks_open_locked (const char *path, int flags, GCancellable *cancellable, GError **error)
{
  int fd = open (path, flags | O_CLOEXEC);

  if (fd < 0)
    lanes_fail_errno (error, _ ("Could not open %s"), path);
  while (fd >= 0 && flock (fd, LOCK_EX | LOCK_NB) < 0)
    if (errno != EWOULDBLOCK ? !lanes_fail_errno (error, _ ("Could not open %s"), path)
                             : !lanes_sleep (LOCK_INTERVAL, cancellable, error))
      {
        close (fd);
        return -1;
      }
  return fd;
}
