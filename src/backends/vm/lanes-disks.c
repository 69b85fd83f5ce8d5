#include "config.h"

#include "lanes-disks.h"

#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-units.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>

#define MIN_ROOM (256 * LANES_MB)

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
  const char *const argv[] = { "qemu-img",        "create", "-q",       "-u", "-f", "qcow2", "-F",
                               boot->disk_format, "-b",     boot->disk, path, size, NULL };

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
