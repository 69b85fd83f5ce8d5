#include "config.h"

#include "lanes-image.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-options.h"
#include "lanes-paths.h"
#include "lanes-text.h"
#include "lanes-token.h"

#define RECORD_VERSION 1
#define RECORD_SUFFIX ".json"
#define VM_SUFFIX "-vm"
#define ID_BYTES ((gsize) 8)

LanesImage *
lanes_image_new (const char *name)
{
  LanesImage *self = g_new0 (LanesImage, 1);

  self->name = g_strdup (name);
  self->id = lanes_token_new (ID_BYTES);
  self->created = g_get_real_time ();
  return self;
}

void
lanes_image_free (LanesImage *self)
{
  g_free (self->name);
  g_free (self->id);
  g_free (self->description);
  g_free (self->fingerprint);
  g_free (self);
}

gboolean
lanes_image_check_name (const char *name, GError **error)
{
  g_autofree char *shown = lanes_text_line (name, 80);

  return lanes_name_is_valid (name) ||
         lanes_fail (
             error, LANES_ERROR_INVALID,
             _ ("“%s” cannot be the name of an image. Use up to 40 letters, digits, “-”, “_” and "
                "“.”; an image from elsewhere gets its name from “lanes image import”."),
             shown);
}

gboolean
lanes_image_id_is_valid (const char *id)
{
  return strlen (id) == 2 * ID_BYTES && strspn (id, "0123456789abcdef") == 2 * ID_BYTES;
}

char *
lanes_image_name_for_vm (const char *name)
{
  return g_strconcat (name, VM_SUFFIX, NULL);
}

char *
lanes_image_path (const char *id, const char *file)
{
  g_autofree char *catalogue = lanes_path (LANES_FOLDER_SHARED_DATA, "images");

  return g_build_filename (catalogue, id, file, NULL);
}

char *
lanes_image_reference_for_id (const char *id)
{
  return g_strconcat (LANES_IMAGE_REPOSITORY ":", id, NULL);
}

char *
lanes_image_dup_reference (const LanesImage *self)
{
  return lanes_image_reference_for_id (self->id);
}

static char *
record_path (const char *name)
{
  g_autofree char *file = g_strconcat (name, RECORD_SUFFIX, NULL);

  return lanes_image_path (file, NULL);
}

gboolean
lanes_image_exists (const char *name)
{
  g_autofree char *path = record_path (name);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GStrv
lanes_image_list_names (void)
{
  g_autofree char *catalogue = lanes_image_path (NULL, NULL);
  g_autoptr (GDir) folder = g_dir_open (catalogue, 0, NULL);
  GPtrArray *names = g_ptr_array_new ();
  const char *file;

  while (folder != NULL && (file = g_dir_read_name (folder)) != NULL)
    if (g_str_has_suffix (file, RECORD_SUFFIX) && g_str_is_ascii (file))
      g_ptr_array_add (names, g_strndup (file, strlen (file) - strlen (RECORD_SUFFIX)));
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

static LanesImage *
parse_record (const char *name, JsonObject *record)
{
  const char *id = lanes_json_get_string (record, "id", "");
  int format = lanes_enum_from_nick (LANES_TYPE_IMAGE_FORMAT,
                                     lanes_json_get_string (record, "format", ""), -1);
  int profile =
      lanes_enum_from_nick (LANES_TYPE_PROFILE, lanes_json_get_string (record, "profile", ""), -1);
  int origin =
      lanes_enum_from_nick (LANES_TYPE_ORIGIN, lanes_json_get_string (record, "origin", ""), -1);
  LanesImage *self;

  if (!lanes_image_id_is_valid (id) || format < 0 || profile < 0 || origin < 0)
    return NULL;

  self = g_new0 (LanesImage, 1);
  self->name = g_strdup (name);
  self->id = g_strdup (id);
  self->description = g_strdup (lanes_json_get_string (record, "description", ""));
  self->fingerprint = g_strdup (lanes_json_get_string (record, "fingerprint", NULL));
  self->format = format;
  self->profile = profile;
  self->origin = origin;
  self->has_display = lanes_json_get_boolean (record, "has_display", FALSE);
  self->has_guest = lanes_json_get_boolean (record, "has_guest", FALSE);
  self->is_installer = lanes_json_get_boolean (record, "is_installer", FALSE);
  self->size = lanes_json_get_int (record, "size", 0);
  self->created = lanes_json_get_int (record, "created", 0);
  return self;
}

static void
fail_absent (const char *name, GError **error)
{
  g_auto (GStrv) names = lanes_image_list_names ();
  g_autofree char *near = lanes_text_suggest (name, (const char *const *) names);

  if (g_str_equal (name, LANES_DEFAULT_IMAGE))
    lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                _ ("There is no default image yet. Make it with “lanes image build”."));
  else if (near != NULL)
    lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("There is no image “%s”. Did you mean %s?"),
                name, near);
  else
    lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("There is no image “%s”. See “lanes image list”, or make it with “lanes image build”."),
        name);
}

LanesImage *
lanes_image_load (const char *name, GError **error)
{
  g_autofree char *path = NULL;
  g_autofree char *text = NULL;
  g_autoptr (JsonObject) record = NULL;
  LanesImage *self;

  if (!lanes_image_check_name (name, error))
    return NULL;
  if (!lanes_image_exists (name))
    {
      fail_absent (name, error);
      return NULL;
    }

  path = record_path (name);
  if (!g_file_get_contents (path, &text, NULL, error))
    return NULL;
  record = lanes_json_parse_object (text, -1, NULL);
  if (lanes_json_get_int (record, "version", 0) > RECORD_VERSION)
    {
      lanes_fail (error, LANES_ERROR_FAILED,
                  _ ("A newer version of Lanes made the image “%s”. Upgrade Lanes to use it."),
                  name);
      return NULL;
    }
  self = parse_record (name, record);
  if (self == NULL)
    lanes_fail (error, LANES_ERROR_FAILED,
                _ ("The record of the image “%s” is damaged. Delete %s and make the image again."),
                name, path);
  return self;
}

static LanesImage *
find_disk (const char *name, GError **error)
{
  g_autofree char *derived = lanes_image_name_for_vm (name);
  const char *candidates[] = { name, derived };

  for (gsize i = 0; i < G_N_ELEMENTS (candidates); i++)
    {
      g_autoptr (LanesImage) image = NULL;

      if (!lanes_image_exists (candidates[i]))
        continue;
      image = lanes_image_load (candidates[i], error);
      if (image == NULL || image->format == LANES_IMAGE_DISK)
        return g_steal_pointer (&image);
    }

  if (g_str_equal (name, LANES_DEFAULT_IMAGE))
    lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                _ ("There is no default image for full VMs yet. Make it with “lanes image build "
                   "--tier vm”."));
  else if (lanes_image_exists (name))
    lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                _ ("The image “%1$s” has no disk for full VMs yet. Make one with “lanes image "
                   "build %1$s --tier vm”."),
                name);
  else
    fail_absent (name, error);
  return NULL;
}

LanesImage *
lanes_image_find (const char *name, LanesTier tier, GError **error)
{
  g_autoptr (LanesImage) image = NULL;

  if (name == NULL)
    name = LANES_DEFAULT_IMAGE;
  if (!lanes_image_check_name (name, error))
    return NULL;
  if (tier == LANES_TIER_VM)
    return find_disk (name, error);

  image = lanes_image_load (name, error);
  if (image != NULL && image->format == LANES_IMAGE_DISK)
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("The image “%s” is a disk, which only a full VM can boot. Add “--tier vm”."),
                  name);
      return NULL;
    }
  return g_steal_pointer (&image);
}

gboolean
lanes_image_publish (const LanesImage *self, GError **error)
{
  g_autoptr (JsonObject) record = json_object_new ();
  g_autofree char *path = record_path (self->name);
  g_autofree char *text = NULL;

  json_object_set_int_member (record, "version", RECORD_VERSION);
  lanes_json_set_text (record, "id", self->id);
  lanes_json_set_text (record, "description", self->description);
  lanes_json_set_text (record, "fingerprint", self->fingerprint);
  lanes_json_set_text (record, "format",
                       lanes_enum_to_nick (LANES_TYPE_IMAGE_FORMAT, self->format));
  lanes_json_set_text (record, "profile", lanes_enum_to_nick (LANES_TYPE_PROFILE, self->profile));
  lanes_json_set_text (record, "origin", lanes_enum_to_nick (LANES_TYPE_ORIGIN, self->origin));
  json_object_set_boolean_member (record, "has_display", self->has_display);
  json_object_set_boolean_member (record, "has_guest", self->has_guest);
  json_object_set_boolean_member (record, "is_installer", self->is_installer);
  json_object_set_int_member (record, "size", (gint64) self->size);
  json_object_set_int_member (record, "created", self->created);
  text = lanes_json_print_object (record);
  return g_file_set_contents (path, text, -1, error);
}

gboolean
lanes_image_withdraw (const LanesImage *self, GError **error)
{
  g_autofree char *path = record_path (self->name);

  return g_unlink (path) == 0 || lanes_fail_errno (error, _ ("Could not remove %s"), path);
}

/* Returns how many remain. */
static guint
prune_holds (const char *holds)
{
  g_autoptr (GDir) folder = g_dir_open (holds, 0, NULL);
  guint count = 0;
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *hold = g_build_filename (holds, name, NULL);

      if (g_file_test (hold, G_FILE_TEST_EXISTS))
        count++;
      else
        g_unlink (hold);
    }
  return count;
}

static char *
hold_path (const char *id, const char *folder)
{
  g_autofree char *holds = lanes_image_path (id, "holds");
  g_autofree char *name = g_compute_checksum_for_string (G_CHECKSUM_SHA256, folder, -1);

  return g_build_filename (holds, name, NULL);
}

/* A hold is a link to the lane's folder, so it lapses with the lane however that ends. */
gboolean
lanes_image_hold (const LanesImage *self, const char *folder, GError **error)
{
  g_autofree char *hold = hold_path (self->id, folder);
  g_autofree char *holds = g_path_get_dirname (hold);

  prune_holds (holds);
  if ((g_mkdir (holds, 0700) != 0 && errno != EEXIST) ||
      (symlink (folder, hold) != 0 && errno != EEXIST))
    return lanes_fail_errno (error, _ ("Could not use the image “%s”"), self->name);
  return TRUE;
}

LanesImage *
lanes_image_find_held (const char *folder, GError **error)
{
  g_autofree char *catalogue = lanes_image_path (NULL, NULL);
  g_autoptr (GDir) ids = g_dir_open (catalogue, 0, NULL);
  const char *id;

  while (ids != NULL && (id = g_dir_read_name (ids)) != NULL)
    {
      g_autofree char *hold = hold_path (id, folder);

      if (g_file_test (hold, G_FILE_TEST_EXISTS))
        return g_memdup2 (&(LanesImage){ .name = g_strdup (id), .id = g_strdup (id) },
                          sizeof (LanesImage));
    }
  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              _ ("The saved lane, or the image that it rests on, is gone."));
  return NULL;
}

gboolean
lanes_image_id_is_held (const char *id)
{
  g_autofree char *holds = lanes_image_path (id, "holds");

  return prune_holds (holds) > 0;
}
