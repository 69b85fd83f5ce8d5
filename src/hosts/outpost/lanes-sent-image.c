#include "config.h"

#include "lanes-sent-image.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>

#include "lanes-boot.h"
#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-oci.h"
#include "lanes-paths.h"
#include "lanes-podman.h"
#include "lanes-terms.h"

#define ARCHIVE "files"

/* The host's own Lanes may have the very same image. */
static LanesImage *
find_by_id (const char *id)
{
  g_auto (GStrv) names = lanes_image_list_names ();

  for (gsize i = 0; names[i] != NULL; i++)
    {
      g_autoptr (LanesImage) image = lanes_image_load (names[i], NULL);

      if (image != NULL && g_str_equal (image->id, id))
        return g_steal_pointer (&image);
    }
  return NULL;
}

char *
lanes_sent_image_dup_name (JsonObject *arguments)
{
  g_autoptr (LanesImage) image = find_by_id (lanes_json_get_string (arguments, "image_id", ""));
  g_autofree char *hash = g_compute_checksum_for_string (
      G_CHECKSUM_SHA256, lanes_json_get_string (arguments, "image", ""), -1);

  return image != NULL ? g_strdup (image->name)
                       : g_strdup_printf ("%.24s-%.12s", lanes_instance_name (), hash);
}

static LANES_SUSPENDS gboolean
list_image (JsonObject *arguments, GCancellable *cancellable, GError **error)
{
  g_autofree char *name = lanes_sent_image_dup_name (arguments);
  g_autoptr (LanesImageJob) job = lanes_image_job_new (name, cancellable);
  g_autoptr (LanesImage) image = lanes_image_new (name);
  g_autoptr (LanesWorkshop) workshop = NULL;

  g_free (image->id);
  image->id = g_strdup (lanes_json_get_string (arguments, "image_id", ""));
  image->description =
      g_strdup_printf (_ ("“%s”, sent over SSH"), lanes_json_get_string (arguments, "image", ""));
  image->origin = lanes_enum_from_nick (
      LANES_TYPE_ORIGIN, lanes_json_get_string (arguments, "origin", NULL), LANES_ORIGIN_LANE);
  image->has_display = lanes_json_get_boolean (arguments, "has_display", FALSE);
  image->has_guest = TRUE;
  image->size = lanes_terms_get_size (arguments, "size");
  if (!lanes_image_id_is_valid (image->id))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("That is not the id of an image."));

  workshop = lanes_workshop_open (job, image, error);
  return workshop != NULL && lanes_workshop_publish (workshop, image, error);
}

static LANES_SUSPENDS gboolean
has_files (const char *id, GCancellable *cancellable)
{
  g_autofree char *reference = lanes_image_reference_for_id (id);
  g_autofree char *output =
      lanes_podman_run (LANES_ARGV ("image", "exists", reference), cancellable, NULL);

  return output != NULL;
}

gboolean
lanes_sent_image_announce (LanesErrand *errand, GError **error)
{
  static LanesLock announcing;
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&announcing, errand->cancellable, error);
  const char *id = lanes_json_get_string (errand->arguments, "image_id", "");
  g_autoptr (LanesImage) listed = find_by_id (id);
  g_autofree char *kernel = lanes_image_path (id, LANES_KERNEL_FILE);

  if (lock == NULL || !lanes_podman_prepare (errand->cancellable, error) ||
      (listed == NULL && !list_image (errand->arguments, errand->cancellable, error)))
    return FALSE;

  json_object_set_boolean_member (errand->reply, "has_files", has_files (id, errand->cancellable));
  json_object_set_boolean_member (errand->reply, "has_kernel",
                                  g_file_test (kernel, G_FILE_TEST_EXISTS));
  return TRUE;
}

/* The number of bytes, or -1. */
static LANES_SUSPENDS gssize
spool (LanesWorkshop *workshop, const char *name, GError **error)
{
  g_autofree char *path = lanes_workshop_path (workshop, name);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GInputStream) input = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autoptr (GOutputStream) output =
      G_OUTPUT_STREAM (g_file_replace (file, NULL, FALSE, G_FILE_CREATE_PRIVATE, NULL, error));

  if (output == NULL)
    return -1;
  g_output_stream_splice_async (output, input, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                                G_PRIORITY_DEFAULT, NULL, LANES_AWAIT);
  return g_output_stream_splice_finish (output, lanes_await (), error);
}

gboolean
lanes_sent_image_receive (const char *id, const char *part, guint64 size, GError **error)
{
  static const char *const parts[] = { ARCHIVE, LANES_KERNEL_FILE, LANES_INITRD_FILE, NULL };
  g_autoptr (LanesImage) image = find_by_id (id);
  g_autoptr (LanesImageJob) job = NULL;
  g_autoptr (LanesWorkshop) workshop = NULL;
  gssize count;

  if (image == NULL || !g_strv_contains (parts, part))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("No such part of an image is expected."));

  job = lanes_image_job_new (image->name, NULL);
  if ((workshop = lanes_workshop_reopen (job, image, error)) == NULL ||
      (count = spool (workshop, part, error)) < 0)
    return lanes_workshop_explain (error);

  if ((guint64) count != size)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The connection closed early."));
  if (g_str_equal (part, ARCHIVE))
    return lanes_workshop_use_podman (workshop, error) &&
           lanes_oci_pull (workshop, "docker-archive:" ARCHIVE, error);
  return lanes_workshop_keep (workshop, part, error);
}
