/* The files from which a VM boots an image. Nothing may write to them. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-image-job.h"
#include "lanes-image.h"

/* In an image's folder. */
#define LANES_DISK_FILE "disk.raw"
#define LANES_KERNEL_FILE "vmlinux"
#define LANES_INITRD_FILE "initrd"
#define LANES_CDROM_FILE "installer.iso"
#define LANES_NVRAM_FILE "nvram"
#define LANES_SNAPSHOTS "snapshots" /* a folder of folders, each of which can be made again */

typedef struct
{
  char *disk;        /* raw */
  guint64 disk_size; /* as the guest sees it */
  char *kernel;      /* these two for an OCI image; firmware boots a disk */
  char *initrd;
  char *nvram; /* UEFI variables to start from, or NULL */
  char *cdrom; /* an installer to boot while the disk is blank, or NULL */
} LanesBoot;

void lanes_boot_free (LanesBoot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesBoot, lanes_boot_free)

/* Whether lanes_boot_prepare() has nothing left to make. */
gboolean lanes_boot_is_ready (const LanesImage *image);

/* The first call for an OCI image converts it to a disk, and fetches a kernel if there is none. */
LANES_SUSPENDS LanesBoot *
lanes_boot_prepare (const LanesImage *image, GCancellable *cancellable, GError **error);

/* The same for an image that has been booted before. Only its id is read. */
LanesBoot *lanes_boot_find (const LanesImage *image, GError **error);

/* That conversion, as part of a larger job. */
LANES_SUSPENDS gboolean lanes_boot_convert (LanesImageJob *job,
                                            const LanesImage *image,
                                            GError **error);

/* A kernel for a trial boot, the default image's. The first gives NULL unless it has been fetched.
 */
char *lanes_boot_find_kernel (void);
LANES_SUSPENDS char *lanes_boot_prepare_kernel (GCancellable *cancellable, GError **error);
