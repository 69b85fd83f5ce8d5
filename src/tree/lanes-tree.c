#include "config.h"

#include "lanes-tree.h"

#include "lanes-error.h"
#include "lanes-units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

#define CHUNK_BYTES ((gsize) 64 * 1024)
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

typedef struct
{
  const char *root;
  const char *const *exclude;
  GCancellable *cancellable;
  GPtrArray *entries;
  guint64 bytes;
} Scan;

char *
lanes_tree_resolve (const char *path, const char *base)
{
  g_autofree char *whole =
      g_path_is_absolute (path) ? g_strdup (path) : g_build_filename (base, path, NULL);
  gsize length = strlen (whole);

  for (;;)
    {
      g_autofree char *start = g_strndup (whole, length);
      g_autofree char *real = realpath (start, NULL);

      if (real != NULL || length == 1)
        return g_canonicalize_filename (whole + length + strspn (whole + length, "/"),
                                        real != NULL ? real : "/");
      length = MAX (strrchr (start, '/') - start, 1);
    }
}

char *
lanes_tree_join (const char *root, const char *path)
{
  return g_build_filename (root, path, NULL);
}

gboolean
lanes_tree_excludes (const char *const *patterns, const char *path)
{
  for (gsize i = 0; patterns != NULL && patterns[i] != NULL && *path != '\0'; i++)
    {
      g_autofree char *pattern = g_canonicalize_filename (patterns[i], "/");
      gboolean is_name = strchr (pattern + 1, '/') == NULL && patterns[i][0] != '/';

      for (const char *rest = path; rest != NULL; rest = is_name ? strchr (rest, '/') : NULL)
        {
          rest += *rest == '/';
          if (fnmatch (pattern + 1, rest, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return TRUE;
        }
    }

  return FALSE;
}

int
lanes_tree_open_parent (const char *root, const char *path, gboolean create, char **name)
{
  g_autofree char *above = g_path_get_dirname (root);
  g_auto (GStrv) steps = g_strsplit (path, "/", -1);
  g_autofree char *step = g_path_get_basename (root);
  int folder;

  if (create && g_mkdir_with_parents (above, 0777) != 0)
    return -1;

  folder = open (above, O_PATH | O_DIRECTORY | O_CLOEXEC);
  for (guint i = 0; folder >= 0 && steps[i] != NULL; i++)
    {
      g_auto (LanesFd) outer = folder;

      if (create && mkdirat (outer, step, 0777) != 0 && errno != EEXIST)
        return -1;
      folder = openat (outer, step, FOLDER_FLAGS);
      g_free (step);
      step = g_strdup (steps[i]);
    }

  *name = g_steal_pointer (&step);
  return folder;
}

int
lanes_tree_open_file (const char *root, const char *path)
{
  g_autofree char *name = NULL;
  g_auto (LanesFd) folder = lanes_tree_open_parent (root, path, FALSE, &name);
  int fd = folder >= 0
               ? openat (folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
               : -1;
  struct stat status;

  if (fd < 0 || (fstat (fd, &status) == 0 && S_ISREG (status.st_mode)))
    return fd;

  close (fd);
  errno = EINVAL;
  return -1;
}

/* All but a file's digest. */
static LanesEntry *
describe (int folder, const char *name, const char *path)
{
  LanesEntry *entry = lanes_entry_new (path, LANES_ENTRY_OTHER);
  char target[PATH_MAX] = { 0 };
  struct stat status;

  if (folder < 0 || fstatat (folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    entry->kind = errno == ENOENT ? LANES_ENTRY_ABSENT : LANES_ENTRY_OTHER;
  else if (S_ISDIR (status.st_mode))
    entry->kind = LANES_ENTRY_FOLDER;
  else if (S_ISREG (status.st_mode))
    {
      entry->kind = LANES_ENTRY_FILE;
      entry->executable = (status.st_mode & S_IXUSR) != 0;
      entry->size = status.st_size;
    }
  else if (readlinkat (folder, name, target, sizeof target - 1) > 0 &&
           g_utf8_validate (target, -1, NULL))
    {
      entry->kind = LANES_ENTRY_LINK;
      g_free (entry->content);
      entry->content = g_strdup (target);
    }

  return entry;
}

/* Reads no more than the size that was seen, so that a growing log is still one version. */
static void
add_digest (const char *root, LanesEntry *entry, GCancellable *cancellable)
{
  g_auto (LanesFd) fd = lanes_tree_open_file (root, entry->path);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree guint8 *chunk = g_malloc (CHUNK_BYTES);
  guint64 done = 0;
  gssize count = fd >= 0 ? 1 : -1;

  while (count > 0 && done < entry->size && !g_cancellable_is_cancelled (cancellable))
    if ((count = TEMP_FAILURE_RETRY (read (fd, chunk, MIN (CHUNK_BYTES, entry->size - done)))) > 0)
      {
        g_checksum_update (checksum, chunk, count);
        done += count;
      }

  g_free (entry->content);
  if (count < 0)
    *entry = (LanesEntry){ .path = entry->path, .kind = LANES_ENTRY_OTHER };
  else
    entry->size = done;
  entry->content = g_strdup (count < 0 ? "" : g_checksum_get_string (checksum));
}

LanesEntry *
lanes_tree_look (const char *root, const char *path, GCancellable *cancellable)
{
  g_autofree char *name = NULL;
  g_auto (LanesFd) folder = lanes_tree_open_parent (root, path, FALSE, &name);
  LanesEntry *entry = describe (folder, name, path);

  if (entry->kind == LANES_ENTRY_FILE)
    add_digest (root, entry, cancellable);
  return entry;
}

static int
compare_names (const struct dirent **a, const struct dirent **b)
{
  return strcmp ((*a)->d_name, (*b)->d_name);
}

GPtrArray *
lanes_tree_list (const char *root, GError **error)
{
  g_autoptr (GPtrArray) entries = lanes_entries_new ();
  g_autofree struct dirent **children = NULL;
  g_auto (LanesFd) folder = open (root, FOLDER_FLAGS);
  int count = folder >= 0 ? scandirat (folder, ".", &children, NULL, compare_names) : -1;

  if (count < 0)
    {
      lanes_fail_errno (error, _ ("Could not list “%s”"), root);
      return NULL;
    }

  for (int i = 0; i < count; i++)
    {
      const char *name = children[i]->d_name;
      g_autoptr (LanesEntry) entry =
          lanes_entry_name_is_valid (name) ? describe (folder, name, name) : NULL;

      if (entry != NULL && entry->kind != LANES_ENTRY_ABSENT)
        g_ptr_array_add (entries, g_steal_pointer (&entry));
      free (children[i]);
    }

  return g_steal_pointer (&entries);
}

static gboolean scan_entry (Scan *scan,
                            int folder,
                            const char *name,
                            const char *path,
                            guint depth,
                            GError **error);

static gboolean
scan_child (Scan *scan,
            int folder,
            const char *name,
            const char *above,
            guint depth,
            GError **error)
{
  gboolean is_valid = lanes_entry_name_is_valid (name);
  g_autofree char *shown = is_valid ? g_strdup (name) : g_uri_escape_string (name, NULL, FALSE);
  g_autofree char *path =
      g_strdup_printf ("%s%s%.*s", above, *above != '\0' ? "/" : "", NAME_MAX, shown);

  if (g_str_equal (name, ".") || g_str_equal (name, "..") ||
      lanes_tree_excludes (scan->exclude, path))
    return TRUE;
  if (is_valid)
    return scan_entry (scan, folder, name, path, depth, error);

  if (faccessat (folder, shown, F_OK, AT_SYMLINK_NOFOLLOW) != 0)
    g_ptr_array_add (scan->entries, lanes_entry_new (path, LANES_ENTRY_OTHER));
  return TRUE;
}

static gboolean
scan_folder (Scan *scan,
             int outer,
             const char *name,
             LanesEntry *entry,
             guint depth,
             GError **error)
{
  g_auto (LanesFd) folder = depth < LANES_TREE_MAX_DEPTH ? openat (outer, name, FOLDER_FLAGS) : -1;
  g_autofree struct dirent **children = NULL;
  int count = folder >= 0 ? scandirat (folder, ".", &children, NULL, compare_names) : -1;
  gboolean ok = TRUE;

  if (count < 0)
    entry->kind = LANES_ENTRY_OTHER;

  for (int i = 0; i < count; i++)
    {
      ok = ok && scan_child (scan, folder, children[i]->d_name, entry->path, depth + 1, error);
      free (children[i]);
    }

  return ok;
}

static gboolean
scan_entry (Scan *scan, int folder, const char *name, const char *path, guint depth, GError **error)
{
  LanesEntry *entry = describe (folder, name, path);

  if (entry->kind == LANES_ENTRY_ABSENT)
    {
      lanes_entry_free (entry);
      return depth > 0 ||
             lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” does not exist."), scan->root);
    }

  g_ptr_array_add (scan->entries, entry);
  scan->bytes += entry->size;
  if (scan->entries->len > LANES_TREE_MAX_ENTRIES || scan->bytes > LANES_TREE_MAX_BYTES)
    {
      g_autofree char *limit = lanes_size_format (LANES_TREE_MAX_BYTES);

      return lanes_fail (error, LANES_ERROR_INVALID,
                         _ ("“%s” holds more than %d files or %s. Name a part of it, or leave "
                            "parts out with --exclude."),
                         scan->root, LANES_TREE_MAX_ENTRIES, limit);
    }

  return !g_cancellable_set_error_if_cancelled (scan->cancellable, error) &&
         (entry->kind != LANES_ENTRY_FOLDER ||
          scan_folder (scan, folder, name, entry, depth, error));
}

GPtrArray *
lanes_tree_scan (const char *root,
                 const char *const *exclude,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (GPtrArray) entries = lanes_entries_new ();
  Scan scan = { root, exclude, cancellable, entries };
  g_autofree char *name = NULL;
  g_auto (LanesFd) folder = lanes_tree_open_parent (root, "", FALSE, &name);

  /* Digests come last, so that a tree past the limits is refused quickly. */
  if (!scan_entry (&scan, folder, name, "", 0, error))
    return NULL;

  for (guint i = 0; i < entries->len; i++)
    if (((LanesEntry *) entries->pdata[i])->kind == LANES_ENTRY_FILE)
      add_digest (root, entries->pdata[i], cancellable);

  if (((LanesEntry *) entries->pdata[0])->kind == LANES_ENTRY_OTHER)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” is not a file or a folder that can be read."),
                root);
  else if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    return g_steal_pointer (&entries);
  return NULL;
}

static gboolean
send_file (const char *root,
           const LanesEntry *entry,
           GOutputStream *stream,
           gsize *sent,
           GCancellable *cancellable,
           GError **error)
{
  g_auto (LanesFd) fd = lanes_tree_open_file (root, entry->path);
  g_autofree guint8 *chunk = g_malloc (CHUNK_BYTES);

  for (guint64 left = entry->size; left > 0;)
    {
      gssize count = fd >= 0 ? TEMP_FAILURE_RETRY (read (fd, chunk, MIN (CHUNK_BYTES, left))) : -1;

      if (count <= 0)
        {
          g_autofree char *path = lanes_tree_join (root, entry->path);

          return lanes_fail (
              error, LANES_ERROR_FAILED,
              _ ("“%s” changed while it was being read. Nothing was copied; try again."), path);
        }
      if (!g_output_stream_write_all (stream, chunk, count, NULL, cancellable, error))
        return FALSE;
      left -= count;
      if (sent != NULL)
        g_atomic_pointer_add (sent, count);
    }

  return TRUE;
}

gboolean
lanes_tree_send (const char *root,
                 GPtrArray *entries,
                 GOutputStream *stream,
                 gsize *sent,
                 GCancellable *cancellable,
                 GError **error)
{
  for (guint i = 0; i < entries->len; i++)
    if (!send_file (root, entries->pdata[i], stream, sent, cancellable, error))
      return FALSE;

  return TRUE;
}
