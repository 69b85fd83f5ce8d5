#include "config.h"

#include "lanes-subtree.h"

#include "lanes-paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_DEPTH 512
#define TOO_DEEP (G_GUINT64_CONSTANT (1) << 50)

typedef struct
{
  dev_t device;
  GHashTable *linked; /* inodes */
  guint64 bytes;
} Walk;

static void
weigh (Walk *walk, int parent_fd, const char *name, guint depth)
{
  struct stat status;
  struct dirent *entry;
  DIR *folder;
  int fd;

  if (fstatat (parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return;
  if (depth == 0)
    walk->device = status.st_dev;
  if (S_ISDIR (status.st_mode)
          ? status.st_dev != walk->device
          : status.st_nlink > 1 &&
                !g_hash_table_add (walk->linked, GSIZE_TO_POINTER (status.st_ino)))
    return;

  walk->bytes =
      MAX (walk->bytes + (guint64) status.st_blocks * S_BLKSIZE, depth == MAX_DEPTH ? TOO_DEEP : 0);
  if (!S_ISDIR (status.st_mode) || depth == MAX_DEPTH ||
      (fd = openat (parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) < 0)
    return;
  if ((folder = fdopendir (fd)) == NULL)
    {
      close (fd);
      return;
    }

  while ((entry = readdir (folder)) != NULL)
    if (!g_str_equal (entry->d_name, ".") && !g_str_equal (entry->d_name, ".."))
      weigh (walk, fd, entry->d_name, depth + 1);
  closedir (folder);
}

guint64
lanes_subtree_weigh (const char *path)
{
  g_autoptr (GHashTable) linked = g_hash_table_new (NULL, NULL);
  Walk walk = { .linked = linked };

  weigh (&walk, AT_FDCWD, path, 0);
  return walk.bytes;
}

typedef struct
{
  const char *path;
  guint64 bytes;
} Weighing;

static gboolean
weigh_in_thread (gpointer data, GError **error)
{
  Weighing *weighing = data;

  weighing->bytes = lanes_subtree_weigh (weighing->path);
  return TRUE;
}

guint64
lanes_subtree_await_weight (const char *path)
{
  Weighing weighing = { path };

  lanes_await_thread (weigh_in_thread, &weighing, NULL);
  return weighing.bytes;
}

static gboolean
remove_in_thread (gpointer path, GError **error)
{
  return lanes_remove_tree (path, error);
}

gboolean
lanes_subtree_await_removal (const char *path, GError **error)
{
  return lanes_await_thread (remove_in_thread, (gpointer) path, error);
}
