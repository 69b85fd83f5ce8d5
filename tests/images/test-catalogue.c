/* Names, holds and the sweep, in a catalogue of the test's own. */
#include <glib/gstdio.h>

#include "lanes-error.h"
#include "lanes-image-sweep.h"
#include "lanes-paths.h"
#include "lanes-test.h"
#include "lanes-workshop.h"

static LanesImage *
publish (const char *name, LanesImageFormat format)
{
  LanesImage *image = lanes_image_new (name);
  g_autofree char *folder = lanes_image_path (image->id, NULL);

  image->format = format;
  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (lanes_image_publish (image, NULL));
  return image;
}

static gboolean
has_folder (const LanesImage *image)
{
  g_autofree char *folder = lanes_image_path (image->id, NULL);

  return g_file_test (folder, G_FILE_TEST_IS_DIR);
}

static void
assert_not_found (const char *name, LanesTier tier, LanesError code, const char *advice)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (lanes_image_find (name, tier, &error));
  g_assert_error (error, LANES_ERROR, (int) code);
  g_assert_nonnull (strstr (error->message, advice));
}

static void
test_missing_image_names_its_command (void)
{
  g_autoptr (LanesImage) oci = publish ("tools", LANES_IMAGE_OCI);
  g_autoptr (LanesImage) disk = publish ("windows", LANES_IMAGE_DISK);

  assert_not_found (NULL, LANES_TIER_CONTAINER, LANES_ERROR_UNAVAILABLE, "“lanes image build”");
  assert_not_found (NULL, LANES_TIER_VM, LANES_ERROR_UNAVAILABLE, "“lanes image build --tier vm”");
  assert_not_found ("tools", LANES_TIER_VM, LANES_ERROR_UNAVAILABLE,
                    "“lanes image build tools --tier vm”");
  assert_not_found ("tool", LANES_TIER_MICROVM, LANES_ERROR_UNAVAILABLE, "Did you mean tools");
  assert_not_found ("windows", LANES_TIER_MICROVM, LANES_ERROR_INVALID, "--tier vm");
  assert_not_found ("../tools", LANES_TIER_CONTAINER, LANES_ERROR_INVALID, "cannot be the name");
}

static void
test_one_name_serves_every_tier (void)
{
  g_autoptr (LanesImage) oci = publish ("both", LANES_IMAGE_OCI);
  g_autoptr (LanesImage) disk = publish ("both-vm", LANES_IMAGE_DISK);
  g_autoptr (LanesImage) for_microvm = lanes_image_find ("both", LANES_TIER_MICROVM, NULL);
  g_autoptr (LanesImage) for_vm = lanes_image_find ("both", LANES_TIER_VM, NULL);

  g_assert_cmpstr (for_microvm->id, ==, oci->id);
  g_assert_cmpstr (for_vm->id, ==, disk->id);
}

static void
test_base_in_use_outlives_its_name (void)
{
  g_autofree char *lane = lanes_test_write_file ("lane", "");
  g_autoptr (LanesImage) old = publish ("base", LANES_IMAGE_DISK);
  g_autoptr (LanesImage) rebuilt = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (lanes_image_hold (old, lane, NULL));
  g_assert_false (lanes_image_remove ("base", NULL, &error));
  g_assert_nonnull (strstr (error->message, "in use"));

  rebuilt = publish ("base", LANES_IMAGE_DISK);
  lanes_images_sweep ();
  g_assert_true (has_folder (old));

  g_unlink (lane);
  lanes_images_sweep ();
  g_assert_false (has_folder (old));
  g_assert_true (has_folder (rebuilt));

  g_assert_true (lanes_image_remove ("base", NULL, NULL));
  g_assert_false (has_folder (rebuilt));
}

static void
test_work_in_progress_is_not_swept (void)
{
  g_autoptr (LanesImageJob) job = lanes_image_job_new ("draft", NULL);
  g_autoptr (LanesImage) image = lanes_image_new ("draft");
  LanesWorkshop *workshop = lanes_workshop_open (job, image, NULL);

  lanes_images_sweep ();
  g_assert_true (has_folder (image));
  lanes_workshop_close (workshop);
  g_assert_false (has_folder (image));
}

static void
test_newer_record_is_left_untouched (void)
{
  g_autoptr (LanesImageJob) job = lanes_image_job_new ("future", NULL);
  g_autoptr (LanesImage) image = publish ("future", LANES_IMAGE_DISK);
  g_autoptr (LanesImage) replacement = lanes_image_new ("future");
  g_autofree char *record = lanes_image_path ("future.json", NULL);

  g_assert_true (g_file_set_contents (record, "{\"version\": 2}", -1, NULL));
  assert_not_found ("future", LANES_TIER_VM, LANES_ERROR_FAILED, "newer version");
  g_assert_false (lanes_image_remove ("future", NULL, NULL));
  g_assert_null (lanes_workshop_open (job, replacement, NULL));
  lanes_images_sweep ();
  g_assert_true (has_folder (image));
  g_assert_no_errno (g_unlink (record));
}

int
main (int argc, char **argv)
{
  g_autofree char *data = g_dir_make_tmp ("lanes-catalogue-XXXXXX", NULL);
  int status;

  g_setenv ("XDG_DATA_HOME", data, TRUE);
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/images/catalogue/missing-image-names-its-command",
                  test_missing_image_names_its_command);
  lanes_test_add ("/images/catalogue/one-name-serves-every-tier", test_one_name_serves_every_tier);
  lanes_test_add ("/images/catalogue/base-in-use-outlives-its-name",
                  test_base_in_use_outlives_its_name);
  lanes_test_add ("/images/catalogue/work-in-progress-is-not-swept",
                  test_work_in_progress_is_not_swept);
  lanes_test_add ("/images/catalogue/newer-record-is-left-untouched",
                  test_newer_record_is_left_untouched);
  status = lanes_test_run ();
  lanes_remove_tree (data, NULL);
  return status;
}
