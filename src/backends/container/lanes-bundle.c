#include "config.h"

#include "lanes-bundle.h"

#include "lanes-container.h"
#include "lanes-error.h"
#include "lanes-image.h"
#include "lanes-layout.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-subtree.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define VERSION 1
#define RECORD "bundle.json" /* written last, and removed first */
#define ARCHIVE "files.tar"

/* The layer marks a folder that replaces the image's with an attribute. */
#define TAR                                                                                        \
  "tar", "--force-local", "--numeric-owner", "--warning=none", "--xattrs",                         \
      "--xattrs-include=user.*", "--xattrs-include=trusted.overlay.opaque"

gboolean
lanes_bundle_exists (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, RECORD, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static gboolean
create_folder (const char *folder, const char *image_id, GError **error)
{
  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);
  return lanes_image_hold (&(LanesImage){ .name = (char *) image_id, .id = (char *) image_id },
                           folder, error);
}

static gboolean
write_record (const char *folder, const char *image_id, GError **error)
{
  g_autofree char *path = g_build_filename (folder, RECORD, NULL);
  g_autoptr (JsonObject) record = json_object_new ();
  g_autofree char *text = NULL;

  json_object_set_int_member (record, "version", VERSION);
  lanes_json_set_text (record, "image", image_id);
  text = lanes_json_print_object (record);
  return g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static char *
read_image_id (const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, RECORD, NULL);
  g_autoptr (JsonObject) record = NULL;
  g_autofree char *text = NULL;
  const char *id;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    {
      lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane’s saved files are gone from %s."),
                  folder);
      return NULL;
    }
  record = lanes_json_parse_object (text, -1, NULL);
  id = lanes_json_get_string (record, "image", "");
  if (lanes_json_get_int (record, "version", 0) == VERSION && lanes_image_id_is_valid (id))
    return g_strdup (id);
  lanes_fail (error, LANES_ERROR_FAILED, _ ("“%s” is damaged, or from a newer version of Lanes."),
              path);
  return NULL;
}

char *
lanes_bundle_dup_image (const char *folder, GError **error)
{
  g_autofree char *id = read_image_id (folder, error);

  return id != NULL ? lanes_image_reference_for_id (id) : NULL;
}

/* The folder of the container's own layer. */
static const char *
get_layer (JsonObject *description, GError **error)
{
  JsonObject *driver = lanes_json_get_object (description, "GraphDriver");
  const char *layer =
      lanes_json_get_string (lanes_json_get_object (driver, "Data"), "UpperDir", NULL);

  if (layer == NULL && description != NULL)
    lanes_fail (error, LANES_ERROR_FAILED, _ ("Podman did not describe the container."));
  return layer;
}

/* The home folder as the container sees it, or -1. Here a link would lead into the host's files. */
static int
open_home (GPid pid)
{
  g_autofree char *root = g_strdup_printf ("/proc/%d/root", pid);
  g_auto (GStrv) steps = g_strsplit (g_path_skip_root (LANES_GUEST_HOME), "/", -1);
  int fd = open (root, O_PATH | O_DIRECTORY | O_CLOEXEC);

  for (GStrv step = steps; fd >= 0 && *step != NULL; step++)
    {
      int parent = fd;

      fd = openat (parent, *step, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
      close (parent);
    }
  return fd;
}

static LANES_SUSPENDS gboolean
run (GStrvBuilder *builder, int input_fd, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = lanes_podman_new_launcher (G_SUBPROCESS_FLAGS_NONE);
  g_auto (GStrv) argv = g_strv_builder_end (builder);
  g_autofree char *output = NULL;

  g_subprocess_launcher_unsetenv (launcher, "TAR_OPTIONS");
  if (input_fd >= 0)
    g_subprocess_launcher_take_stdin_fd (launcher, input_fd);
  output = lanes_process_run (launcher, (const char *const *) argv, cancellable, error);
  return output != NULL;
}

/* Downloads are on a file system in memory, which the next container fills from what is beneath it.
 * A container that has stopped has only a browser's state that an earlier save left in it. */
static LANES_SUSPENDS gboolean
write_archive (const char *archive,
               const char *layer,
               GPid pid,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GStrvBuilder) argv = lanes_podman_new_unshare_argv ();
  int home = pid > 0 ? open_home (pid) : -1;

  if (pid > 0 && home < 0)
    return lanes_fail_errno (error, _ ("Could not pack the lane’s home folder"));

  g_strv_builder_add_many (argv, TAR, "--create", "--sparse", "--file", archive, "--anchored",
                           "--exclude=." LANES_GUEST_KIT, NULL);
  if (home < 0)
    g_strv_builder_add_many (argv, "--exclude=." LANES_GUEST_FOLDER "/" LANES_BROWSER_STATE,
                             "--directory", layer, ".", NULL);
  else
    g_strv_builder_add_many (argv, "--exclude=." LANES_GUEST_DOWNLOADS,
                             "--transform=s,^Downloads,." LANES_GUEST_DOWNLOADS ",S", "--directory",
                             layer, ".", "--directory=/proc/self/fd/0", "Downloads", NULL);
  return run (argv, home, cancellable, error);
}

static gboolean
sync_in_thread (gpointer path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  gboolean synced = (fd >= 0 && fsync (fd) == 0) ||
                    lanes_fail_errno (error, _ ("Could not write %s"), (char *) path);

  if (fd >= 0)
    close (fd);
  return synced;
}

gboolean
lanes_bundle_pack (const char *folder, const char *name, GCancellable *cancellable, GError **error)
{
  g_autofree char *archive = g_build_filename (folder, ARCHIVE, NULL);
  g_autoptr (JsonObject) description = lanes_container_inspect (name, cancellable, error);
  GPid pid = (GPid) lanes_json_get_int (lanes_json_get_object (description, "State"), "Pid", 0);
  const char *tag = strrchr (lanes_json_get_string (description, "ImageName", ""), ':');
  const char *layer = get_layer (description, error);

  if (layer == NULL)
    return FALSE;
  if (tag == NULL || !lanes_image_id_is_valid (tag + 1))
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("Podman did not describe the container."));

  if (create_folder (folder, tag + 1, error) &&
      write_archive (archive, layer, pid, cancellable, error) &&
      lanes_await_thread (sync_in_thread, archive, error) && write_record (folder, tag + 1, error))
    return TRUE;
  lanes_bundle_remove (folder, NULL);
  return FALSE;
}

gboolean
lanes_bundle_copy (const char *folder, const char *target, GError **error)
{
  g_autofree char *archive = g_build_filename (folder, ARCHIVE, NULL);
  g_autofree char *copy = g_build_filename (target, ARCHIVE, NULL);
  g_autofree char *image_id = read_image_id (folder, error);

  return image_id != NULL && create_folder (target, image_id, error) &&
         (link (archive, copy) == 0 || lanes_fail_errno (error, _ ("Could not create %s"), copy)) &&
         write_record (target, image_id, error);
}

/* The archive's names are tar's own, and tar follows no link that it has unpacked. */
gboolean
lanes_bundle_unpack (const char *folder,
                     const char *name,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autofree char *archive = g_build_filename (folder, ARCHIVE, NULL);
  g_autoptr (JsonObject) description = lanes_container_inspect (name, cancellable, error);
  g_autoptr (GStrvBuilder) argv = lanes_podman_new_unshare_argv ();
  const char *layer = get_layer (description, error);

  if (layer == NULL)
    return FALSE;
  g_strv_builder_add_many (argv, TAR, "--extract", "--same-owner", "--same-permissions", "--file",
                           archive, "--directory", layer, NULL);
  return run (argv, -1, cancellable, error);
}

gboolean
lanes_bundle_remove (const char *folder, GError **error)
{
  g_autofree char *record = g_build_filename (folder, RECORD, NULL);

  g_unlink (record);
  return lanes_subtree_await_removal (folder, error);
}
