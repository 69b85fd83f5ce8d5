#include "config.h"

#include "lanes-image-save.h"

#include <glib/gi18n.h>

#include "lanes-boot.h"
#include "lanes-error.h"
#include "lanes-oci.h"
#include "lanes-podman.h"
#include "lanes-stream.h"
#include "lanes-units.h"

#define MAX_HOME_SIZE (16 * LANES_GB)
#define CHUNK_SIZE (256 * LANES_KB)

LanesImage *
lanes_image_new_for_lane (LanesImageJob *job,
                          const char *lane_name,
                          const LanesImage *base,
                          GError **error)
{
  const char *name = lanes_image_job_get_name (job);
  g_autofree char *default_for_vm = lanes_image_name_for_vm (LANES_DEFAULT_IMAGE);
  LanesImage *image;

  if (!lanes_image_check_name (name, error))
    return NULL;
  if (g_str_equal (name, LANES_DEFAULT_IMAGE) || g_str_equal (name, default_for_vm))
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("“%s” is the default image, so every new lane would get this one’s logins. "
                     "Choose another name."),
                  name);
      return NULL;
    }

  image = lanes_image_new (name);
  image->description = g_strdup_printf (_ ("Saved from the lane %s"), lane_name);
  image->origin = LANES_ORIGIN_LANE;
  image->profile = base->profile;
  image->has_display = base->has_display;
  image->has_guest = base->has_guest;
  return image;
}

static LANES_SUSPENDS gboolean
receive (LanesWorkshop *workshop, GInputStream *archive, guint64 size, GError **error)
{
  g_autoptr (GFile) file = g_file_new_build_filename (workshop->scratch, "home.tar", NULL);
  g_autoptr (GFileOutputStream) output = g_file_create (file, G_FILE_CREATE_PRIVATE, NULL, error);
  g_autofree char *buffer = g_malloc (CHUNK_SIZE);

  if (output == NULL)
    return lanes_workshop_explain (error);
  for (guint64 left = size, count; left > 0; left -= count)
    {
      count = MIN (left, CHUNK_SIZE);
      if (!lanes_stream_read_exactly (archive, buffer, count, workshop->cancellable, error) ||
          !lanes_stream_write (G_OUTPUT_STREAM (output), buffer, count, workshop->cancellable,
                               error))
        return lanes_workshop_explain (error);
    }
  return TRUE;
}

gboolean
lanes_image_save_home (LanesImageJob *job,
                       LanesImage *image,
                       const LanesImage *base,
                       GInputStream *archive,
                       guint64 size,
                       GError **error)
{
  g_autofree char *reference = lanes_image_dup_reference (base);
  g_autoptr (LanesWorkshop) workshop = NULL;

  if (size > MAX_HOME_SIZE)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The lane’s home folder is larger than 16 GB, which is the limit."));

  workshop = lanes_workshop_open (job, image, error);
  lanes_image_job_set_stage (job, _ ("Copying the home folder"));
  return workshop != NULL && lanes_workshop_use_podman (workshop, error) &&
         receive (workshop, archive, size, error) &&
         lanes_oci_create (workshop, reference, error) &&
         lanes_oci_run_on_files (workshop, LANES_ARGV ("replace-home.sh", workshop->container),
                                 error) &&
         lanes_oci_commit (workshop, error) && lanes_oci_publish (workshop, image, error);
}

gboolean
lanes_image_save_disk (LanesImageJob *job,
                       LanesImage *image,
                       const char *disk,
                       const char *nvram,
                       GError **error)
{
  g_autoptr (LanesWorkshop) workshop = lanes_workshop_open (job, image, error);

  if (workshop == NULL)
    return FALSE;

  lanes_image_job_set_stage (job, _ ("Copying the disk"));
  if (nvram != NULL &&
      (!lanes_workshop_run (workshop, LANES_ARGV ("cp", nvram, LANES_NVRAM_FILE), error) ||
       !lanes_workshop_keep (workshop, LANES_NVRAM_FILE, error)))
    return FALSE;
  return lanes_workshop_run (workshop,
                             LANES_ARGV ("qemu-img", "convert", "-p", "--force-share", "-f",
                                         "qcow2", "-O", "raw", disk, LANES_DISK_FILE),
                             error) &&
         lanes_workshop_publish_disk (workshop, image, error);
}
