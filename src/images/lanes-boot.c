#include "config.h"

#include "lanes-boot.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "lanes-error.h"
#include "lanes-image-build.h"
#include "lanes-oci.h"
#include "lanes-podman.h"
#include "lanes-vm-base.h"

void
lanes_boot_free (LanesBoot *self)
{
  g_free (self->disk);
  g_free (self->kernel);
  g_free (self->initrd);
  g_free (self->nvram);
  g_free (self->cdrom);
  g_free (self);
}

static char *
find_file (const LanesImage *image, const char *name)
{
  g_autofree char *path = lanes_image_path (image->id, name);

  return g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path) : NULL;
}

static gboolean
has_file (const LanesImage *image, const char *name)
{
  g_autofree char *path = find_file (image, name);

  return path != NULL;
}

static gboolean
has_kernel (const LanesImage *image)
{
  return has_file (image, LANES_KERNEL_FILE) && has_file (image, LANES_INITRD_FILE);
}

gboolean
lanes_boot_is_ready (const LanesImage *image)
{
  return image->format == LANES_IMAGE_DISK ||
         (has_kernel (image) && has_file (image, LANES_DISK_FILE));
}

static LANES_SUSPENDS gboolean
fetch_kernel (LanesImageJob *job, const LanesImage *image, GError **error)
{
  g_autoptr (LanesWorkshop) workshop = lanes_workshop_reopen (job, image, error);

  if (workshop == NULL)
    return FALSE;
  if (has_kernel (image))
    return TRUE;

  lanes_image_job_set_stage (job, _ ("Fetching a kernel"));
  return lanes_workshop_use_podman (workshop, error) &&
         lanes_workshop_run_inside (workshop, workshop->reference, NULL,
                                    LANES_ARGV ("boot-microvm.sh"), error) &&
         lanes_oci_take_file (workshop, LANES_KERNEL_FILE, error) &&
         lanes_oci_take_file (workshop, LANES_INITRD_FILE, error) &&
         lanes_workshop_keep (workshop, LANES_KERNEL_FILE, error) &&
         lanes_workshop_keep (workshop, LANES_INITRD_FILE, error);
}

static gboolean
share_file (const LanesImage *from, const LanesImage *to, const char *name, GError **error)
{
  g_autofree char *source = lanes_image_path (from->id, name);
  g_autofree char *target = lanes_image_path (to->id, name);

  return link (source, target) == 0 || errno == EEXIST ||
         lanes_fail_errno (error, _ ("Could not write %s"), target);
}

/* The kernel comes from Debian by way of the default image, so it is as new as that one. Each image
 * keeps a link of its own. */
static LANES_SUSPENDS gboolean
provide_kernel (LanesImageJob *job, const LanesImage *image, GError **error)
{
  g_autoptr (LanesImage) tools = lanes_image_obtain_base (job, LANES_DEFAULT_IMAGE, error);

  return tools != NULL && fetch_kernel (job, tools, error) &&
         share_file (tools, image, LANES_KERNEL_FILE, error) &&
         share_file (tools, image, LANES_INITRD_FILE, error);
}

static LANES_SUSPENDS gboolean
provide_disk (LanesImageJob *job, const LanesImage *image, GError **error)
{
  g_autoptr (LanesWorkshop) workshop = lanes_workshop_reopen (job, image, error);

  if (workshop == NULL)
    return FALSE;
  if (has_file (image, LANES_DISK_FILE))
    return TRUE;
  return lanes_workshop_use_podman (workshop, error) &&
         lanes_oci_create (workshop, workshop->reference, error) &&
         lanes_vm_base_write_root (workshop, image, 0, error) &&
         lanes_workshop_keep (workshop, LANES_DISK_FILE, error);
}

gboolean
lanes_boot_convert (LanesImageJob *job, const LanesImage *image, GError **error)
{
  return (has_kernel (image) || provide_kernel (job, image, error)) &&
         (has_file (image, LANES_DISK_FILE) || provide_disk (job, image, error));
}

LanesBoot *
lanes_boot_prepare (const LanesImage *image, GCancellable *cancellable, GError **error)
{
  if (!lanes_boot_is_ready (image))
    {
      g_autoptr (LanesImageJob) job = lanes_image_job_new (image->name, cancellable);

      if (!lanes_boot_convert (job, image, error))
        return NULL;
    }
  return lanes_boot_find (image, error);
}

LanesBoot *
lanes_boot_find (const LanesImage *image, GError **error)
{
  g_autoptr (LanesBoot) self = g_new0 (LanesBoot, 1);
  GStatBuf status;

  self->disk = lanes_image_path (image->id, LANES_DISK_FILE);
  if (g_stat (self->disk, &status) != 0)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                  _ ("The disk of the image “%s” is missing. Make the image again."), image->name);
      return NULL;
    }
  self->disk_size = status.st_size;
  self->kernel = find_file (image, LANES_KERNEL_FILE);
  self->initrd = find_file (image, LANES_INITRD_FILE);
  self->nvram = find_file (image, LANES_NVRAM_FILE);
  self->cdrom = find_file (image, LANES_CDROM_FILE);
  return g_steal_pointer (&self);
}

static char *
find_kernel_of (const char *name)
{
  g_autoptr (LanesImage) image = lanes_image_find (name, LANES_TIER_MICROVM, NULL);

  return image != NULL && has_kernel (image) ? find_file (image, LANES_KERNEL_FILE) : NULL;
}

/* An SSH host has no default image, and gets a kernel with each that it is sent. */
char *
lanes_boot_find_kernel (void)
{
  g_auto (GStrv) names = lanes_image_list_names ();
  char *kernel = find_kernel_of (LANES_DEFAULT_IMAGE);

  for (gsize i = 0; kernel == NULL && names[i] != NULL; i++)
    kernel = find_kernel_of (names[i]);
  return kernel;
}

char *
lanes_boot_prepare_kernel (GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesImageJob) job = NULL;
  g_autoptr (LanesImage) image = NULL;
  char *kernel = lanes_boot_find_kernel ();

  if (kernel != NULL)
    return kernel;
  job = lanes_image_job_new (LANES_DEFAULT_IMAGE, cancellable);
  image = lanes_image_obtain_base (job, LANES_DEFAULT_IMAGE, error);
  return image != NULL && fetch_kernel (job, image, error)
             ? lanes_image_path (image->id, LANES_KERNEL_FILE)
             : NULL;
}
