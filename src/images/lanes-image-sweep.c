#include "config.h"

#include "lanes-image-sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "lanes-boot.h"
#include "lanes-error.h"
#include "lanes-podman.h"
#include "lanes-subtree.h"

#define LOCK_HASH_DIGITS 15

static int
close_keeping_errno (int fd)
{
  int saved = errno;

  close (fd);
  errno = saved;
  return -1;
}

int
lanes_image_try_lock (const char *path)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  return fd < 0 || flock (fd, LOCK_EX | LOCK_NB) == 0 ? fd : close_keeping_errno (fd);
}

/* A name is one byte of one empty file, so no name leaves a file of its own behind. */
static int
lock_byte (const char *path, const char *name)
{
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);
  struct flock byte = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1 };
  int fd = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

  hash[LOCK_HASH_DIGITS] = '\0';
  byte.l_start = g_ascii_strtoll (hash, NULL, 16);
  return fd < 0 || fcntl (fd, F_OFD_SETLK, &byte) == 0 ? fd : close_keeping_errno (fd);
}

int
lanes_image_lock_name (const char *name, GError **error)
{
  g_autofree char *catalogue = lanes_image_path (NULL, NULL);
  g_autofree char *path = g_build_filename (catalogue, "names.lock", NULL);
  int fd;

  if (!lanes_image_check_name (name, error))
    return -1;
  g_mkdir_with_parents (catalogue, 0700);
  fd = lock_byte (path, name);
  if (fd < 0 && errno == EWOULDBLOCK)
    lanes_fail (error, LANES_ERROR_FAILED,
                _ ("The image “%s” is being made already. Wait for that to finish, or cancel it."),
                name);
  else if (fd < 0)
    lanes_fail_errno (error, _ ("Could not create %s"), path);
  return fd;
}

char *
lanes_image_container_name (const char *id)
{
  return g_strconcat ("image-", id, NULL);
}

void
lanes_image_remove_container (const char *id)
{
  g_autofree char *name = lanes_image_container_name (id);

  g_free (
      lanes_podman_run (LANES_ARGV ("rm", "--force", "--ignore", "--time=0", name), NULL, NULL));
}

/* What a build wrote under a subuid can be removed only in the user namespace. */
static LANES_SUSPENDS void
remove_folder (char *path)
{
  if (!lanes_subtree_await_removal (path, NULL) && lanes_podman_prepare (NULL, NULL))
    g_free (lanes_podman_run (LANES_ARGV ("unshare", "rm", "-rf", "--one-file-system", path), NULL,
                              NULL));
}

static gint64
read_last_use (const char *folder)
{
  GStatBuf status;

  return g_stat (folder, &status) == 0 ? status.st_mtime : 0;
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  gint64 difference =
      read_last_use (*(const char *const *) b) - read_last_use (*(const char *const *) a);

  return (int) CLAMP (difference, -1, 1);
}

void
lanes_image_trim_snapshots (const char *id, guint keep)
{
  g_autofree char *parent = lanes_image_path (id, LANES_SNAPSHOTS);
  g_autoptr (GDir) entries = g_dir_open (parent, 0, NULL);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
    g_ptr_array_add (folders, g_build_filename (parent, name, NULL));
  g_ptr_array_sort (folders, compare_newest_first);

  for (guint i = keep; i < folders->len; i++)
    {
      int lock = lanes_image_try_lock (folders->pdata[i]);

      if (lock < 0)
        continue;
      lanes_subtree_await_removal (folders->pdata[i], NULL);
      close (lock);
    }
}

/* A record that cannot be read might name any id. */
static gboolean
may_have_name (const char *id)
{
  g_auto (GStrv) names = lanes_image_list_names ();

  for (gsize i = 0; names[i] != NULL; i++)
    {
      g_autoptr (LanesImage) image = lanes_image_load (names[i], NULL);

      if (image == NULL || g_str_equal (image->id, id))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_in_store (const char *id)
{
  g_autofree char *mark = lanes_image_path (id, LANES_STORE_MARK);

  return g_file_test (mark, G_FILE_TEST_EXISTS);
}

/* Podman refuses while a container uses the image. */
static LANES_SUSPENDS gboolean
remove_from_store (const char *id)
{
  g_autofree char *reference = lanes_image_reference_for_id (id);
  g_autofree char *output =
      lanes_podman_run (LANES_ARGV ("rmi", "--ignore", reference), NULL, NULL);

  return output != NULL;
}

static LANES_SUSPENDS void
sweep_locked (const char *id)
{
  g_autofree char *folder = lanes_image_path (id, NULL);
  g_autofree char *scratch = lanes_image_path (id, LANES_SCRATCH);
  gboolean was_worked_on = g_file_test (scratch, G_FILE_TEST_EXISTS);
  gboolean is_garbage = !may_have_name (id) && !lanes_image_id_is_held (id);

  if (!was_worked_on && !is_garbage)
    return;
  if (is_in_store (id) && !lanes_podman_prepare (NULL, NULL))
    return;

  /* First, since podman needs room even to remove things. */
  remove_folder (scratch);
  if (is_in_store (id))
    lanes_image_remove_container (id);
  if (is_garbage && (!is_in_store (id) || remove_from_store (id)))
    remove_folder (folder);
}

void
lanes_images_sweep (void)
{
  g_autofree char *catalogue = lanes_image_path (NULL, NULL);
  g_autoptr (GDir) entries = g_dir_open (catalogue, 0, NULL);
  const char *id;

  while (entries != NULL && (id = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *folder = lanes_image_path (id, NULL);
      int lock = lanes_image_id_is_valid (id) ? lanes_image_try_lock (folder) : -1;

      if (lock < 0)
        continue;
      sweep_locked (id);
      close (lock);
    }
}

/* A line for each container that is based on the image with @id. */
static LANES_SUSPENDS char *
list_containers (const char *id, GCancellable *cancellable, GError **error)
{
  g_autofree char *filter = g_strdup_printf ("--filter=ancestor=" LANES_IMAGE_REPOSITORY ":%s", id);

  if (!lanes_podman_prepare (cancellable, error))
    return NULL;
  return lanes_podman_run (LANES_ARGV ("ps", "--all", "--quiet", filter), cancellable, error);
}

gboolean
lanes_image_id_is_garbage (const char *id)
{
  g_autofree char *folder = lanes_image_path (id, NULL);
  g_autofree char *containers = NULL;
  int lock;

  if (may_have_name (id) || lanes_image_id_is_held (id) ||
      (lock = lanes_image_try_lock (folder)) < 0)
    return FALSE;
  close (lock);
  return !is_in_store (id) ||
         ((containers = list_containers (id, NULL, NULL)) != NULL && *containers == '\0');
}

guint64
lanes_image_id_weigh_in_store (const char *id)
{
  g_autofree char *reference = lanes_image_reference_for_id (id);
  g_autofree char *size = NULL;

  if (is_in_store (id) && lanes_podman_prepare (NULL, NULL))
    size = lanes_podman_run (LANES_ARGV ("image", "inspect", "--format={{.Size}}", reference), NULL,
                             NULL);
  return size != NULL ? g_ascii_strtoull (size, NULL, 10) : 0;
}

static LANES_SUSPENDS gboolean
check_unused (const LanesImage *image, GCancellable *cancellable, GError **error)
{
  g_autofree char *containers = NULL;

  if (image->format == LANES_IMAGE_OCI &&
      (containers = list_containers (image->id, cancellable, error)) == NULL)
    return FALSE;
  if ((containers != NULL && *containers != '\0') || lanes_image_id_is_held (image->id))
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The image “%s” is in use. Remove its lanes first, in every instance."),
                       image->name);
  return TRUE;
}

gboolean
lanes_image_remove (const char *name, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesImage) image = NULL;
  int lock = lanes_image_lock_name (name, error);
  gboolean removed;

  if (lock < 0)
    return FALSE;
  image = lanes_image_load (name, error);
  removed = image != NULL && check_unused (image, cancellable, error) &&
            lanes_image_withdraw (image, error);
  close (lock);
  if (removed)
    lanes_images_sweep ();
  return removed;
}
