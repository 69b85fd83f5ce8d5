#include "config.h"

#include "lanes-image-import.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "lanes-boot.h"
#include "lanes-error.h"
#include "lanes-medium.h"
#include "lanes-oci.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define DEFAULT_BLANK_DISK (64 * LANES_GB)
#define MIN_BLANK_DISK (16 * LANES_MB)
#define MAX_BLANK_DISK (2048 * LANES_GB)

/* Commands get the file under this name, since colons and commas mean something to them. */
#define SOURCE "source"

typedef struct
{
  LanesWorkshop *workshop;
  const LanesImportOrder *order;
  LanesImage *image;
  LanesMedium medium;
} Import;

static gboolean
check_has_no_disk_options (const Import *import, GError **error)
{
  return (import->order->profile == NULL && import->order->disk_size == 0) ||
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("It is an OCI image, to which --profile and --disk do not apply."));
}

static LANES_SUSPENDS gboolean
begin_oci (Import *import, const char *stage, GError **error)
{
  lanes_image_job_set_stage (import->workshop->job, stage);
  return check_has_no_disk_options (import, error) &&
         lanes_workshop_use_podman (import->workshop, error);
}

static LANES_SUSPENDS gboolean
pull (Import *import, const char *source, const char *stage, GError **error)
{
  return begin_oci (import, stage, error) && lanes_oci_pull (import->workshop, source, error) &&
         lanes_oci_publish (import->workshop, import->image, error);
}

static gboolean
lists (const char *members, const char *pattern)
{
  g_autofree char *line = g_strdup_printf ("^(\\./|/)?%s$", pattern);

  return g_regex_match_simple (line, members, G_REGEX_MULTILINE, 0);
}

static LANES_SUSPENDS gboolean
import_archive (Import *import, GError **error)
{
  LanesWorkshop *workshop = import->workshop;
  g_autofree char *path = lanes_workshop_path (workshop, SOURCE);
  const char *stage = _ ("Unpacking the archive");
  g_autofree char *members = NULL;

  lanes_image_job_set_stage (workshop->job, _ ("Reading the archive"));
  members = lanes_process_run (
      NULL, LANES_ARGV ("tar", "--list", "--force-local", "--exclude=*/*/*/*", "--file", path),
      workshop->cancellable, NULL);
  if (g_cancellable_set_error_if_cancelled (workshop->cancellable, error))
    return FALSE;
  if (members == NULL)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("It is not a whole tar archive. If it is a compressed disk, decompress it first."));

  if (lists (members, "manifest\\.json"))
    return pull (import, "docker-archive:" SOURCE, stage, error);
  if (lists (members, "oci-layout"))
    return pull (import, "oci-archive:" SOURCE, stage, error);
  if (!lists (members, "(bin|etc|usr)(/.*)?"))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("It holds neither an image nor a root file system."));
  return begin_oci (import, stage, error) &&
         lanes_workshop_run_podman (
             workshop, LANES_ARGV ("import", "--quiet", SOURCE, workshop->reference), error) &&
         lanes_oci_publish (workshop, import->image, error);
}

static gboolean
check_partitions_in_thread (gpointer data, GError **error)
{
  Import *import = data;
  g_autofree char *path = lanes_workshop_path (import->workshop, LANES_DISK_FILE);

  return lanes_medium_check_partitions (path, &import->image->profile, error);
}

static LANES_SUSPENDS gboolean
publish_disk (Import *import, GError **error)
{
  if (import->order->profile != NULL)
    import->image->profile = *import->order->profile;
  import->image->has_display = TRUE;
  return lanes_workshop_publish_disk (import->workshop, import->image, error);
}

/* Exit status 3 is for leaked clusters, which do no harm. */
static LANES_SUSPENDS gboolean
check_qcow2 (LanesWorkshop *workshop, GError **error)
{
  lanes_image_job_set_stage (workshop->job, _ ("Checking the disk"));
  if (lanes_workshop_run (
          workshop, LANES_ARGV ("sh", "-c", "qemu-img check -q -f qcow2 " SOURCE " || [ $? = 3 ]"),
          error))
    return TRUE;
  if (error != NULL && !lanes_error_is_cancelled (*error))
    {
      (*error)->code = LANES_ERROR_INVALID;
      g_prefix_error (error, "%s ", _ ("It is corrupt, or a running VM has it open."));
    }
  return FALSE;
}

/* The base is kept raw, so that nothing in it is ever read as a header again. */
static LANES_SUSPENDS gboolean
import_disk (Import *import, GError **error)
{
  LanesWorkshop *workshop = import->workshop;
  gboolean is_qcow2 = import->medium == LANES_MEDIUM_QCOW2;
  g_autofree char *qemu_img = g_find_program_in_path ("qemu-img");

  if (import->order->disk_size != 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("It has a size of its own; --disk is for installing from an ISO."));
  if (qemu_img == NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("That needs qemu-img. Install the package “qemu-utils” or “qemu-img”."));
  if (is_qcow2 && !check_qcow2 (workshop, error))
    return FALSE;

  lanes_image_job_set_stage (workshop->job, _ ("Copying the disk"));
  return lanes_workshop_run (workshop,
                             LANES_ARGV ("qemu-img", "convert", "-p", "-f",
                                         is_qcow2 ? "qcow2" : "raw", "-O", "raw", SOURCE,
                                         LANES_DISK_FILE),
                             error) &&
         lanes_await_thread (check_partitions_in_thread, import, error) &&
         publish_disk (import, error);
}

static LANES_SUSPENDS gboolean
import_installer (Import *import, GError **error)
{
  LanesWorkshop *workshop = import->workshop;
  guint64 size = import->order->disk_size != 0 ? import->order->disk_size : DEFAULT_BLANK_DISK;
  g_autofree char *option =
      g_strdup_printf ("--size=%" G_GUINT64_FORMAT, size / LANES_MB * LANES_MB);

  if (size < MIN_BLANK_DISK || size > MAX_BLANK_DISK)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("The disk must be from 16 MB to 2 TB."));

  import->image->profile = LANES_PROFILE_WINDOWS;
  import->image->is_installer = TRUE;
  lanes_image_job_set_stage (workshop->job, _ ("Copying the installer"));
  return lanes_workshop_run (
             workshop, LANES_ARGV ("cp", "--reflink=auto", SOURCE, LANES_CDROM_FILE), error) &&
         lanes_workshop_keep (workshop, LANES_CDROM_FILE, error) &&
         lanes_workshop_run (workshop, LANES_ARGV ("truncate", option, LANES_DISK_FILE), error) &&
         publish_disk (import, error);
}

static gboolean
identify_in_thread (gpointer data, GError **error)
{
  Import *import = data;

  return lanes_medium_identify (import->order->source, &import->medium, error);
}

static LANES_SUSPENDS gboolean
import_path (Import *import, GError **error)
{
  static gboolean (*const importers[]) (Import *, GError **) = {
    [LANES_MEDIUM_ARCHIVE] = import_archive,
    [LANES_MEDIUM_QCOW2] = import_disk,
    [LANES_MEDIUM_RAW] = import_disk,
    [LANES_MEDIUM_ISO] = import_installer,
  };
  g_autofree char *link = lanes_workshop_path (import->workshop, SOURCE);
  g_autofree char *layout = g_build_filename (import->order->source, "oci-layout", NULL);

  if (symlink (import->order->source, link) != 0)
    {
      lanes_fail_errno (error, _ ("Could not create %s"), link);
      return lanes_workshop_explain (error);
    }
  if (g_file_test (layout, G_FILE_TEST_IS_REGULAR))
    return pull (import, "oci:" SOURCE, _ ("Copying the image"), error);
  return lanes_await_thread (identify_in_thread, import, error) &&
         importers[import->medium](import, error);
}

static LANES_SUSPENDS gboolean
import_reference (Import *import, GError **error)
{
  if (!g_regex_match_simple ("^[A-Za-z0-9][A-Za-z0-9._:/@-]{0,400}$", import->order->source,
                             G_REGEX_DOLLAR_ENDONLY, 0))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("It is neither a file nor the name of an image in a registry."));
  return pull (import, import->order->source, _ ("Pulling the image"), error);
}

LanesImage *
lanes_image_import (LanesImageJob *job, const LanesImportOrder *order, GError **error)
{
  gboolean is_path = g_path_is_absolute (order->source);
  g_autofree char *basename =
      is_path ? g_path_get_basename (order->source) : g_strdup (order->source);
  g_autofree char *shown = lanes_text_line (basename, 200);
  g_autoptr (LanesImage) image = lanes_image_new (lanes_image_job_get_name (job));
  g_autoptr (LanesWorkshop) workshop = lanes_workshop_open (job, image, error);
  Import import = { workshop, order, image };

  if (workshop == NULL)
    return NULL;
  image->origin = LANES_ORIGIN_IMPORT;
  image->description = g_strdup (shown);
  if (is_path ? import_path (&import, error) : import_reference (&import, error))
    return g_steal_pointer (&image);
  g_prefix_error (error, _ ("Cannot import %s. "), shown);
  return NULL;
}
