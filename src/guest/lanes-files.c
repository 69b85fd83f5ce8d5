/* The requests of the file tools: "resolve-path", "read-file", "write-file" and "list-folder". */
#include "config.h"

#include "lanes-request.h"

#include "lanes-error.h"
#include "lanes-tree.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#define MAX_READ_BYTES (1024 * 1024)
#define MAX_LISTED 1000

typedef struct
{
  LanesRequest *request;
  GPtrArray *entries;
} Listing;

char *
lanes_request_dup_path (LanesRequest *request)
{
  const char *path = lanes_json_get_string (request->arguments, "path", "");

  if (g_str_equal (path, "~") || g_str_has_prefix (path, "~/"))
    path += 1 + strspn (path + 1, "/");
  return lanes_tree_resolve (path, g_get_home_dir ());
}

gboolean
lanes_request_resolve_path (LanesRequest *request, GError **error)
{
  g_autofree char *path = lanes_request_dup_path (request);

  lanes_json_set_text (request->reply, "path", path);
  json_object_set_boolean_member (request->reply, "is_folder",
                                  g_file_test (path, G_FILE_TEST_IS_DIR));
  return TRUE;
}

/* The gate has decided on the path as it was resolved. */
static char *
dup_unmoved_path (LanesRequest *request, GError **error)
{
  g_autofree char *path = lanes_request_dup_path (request);

  if (!g_str_equal (path, lanes_json_get_string (request->arguments, "path", "")))
    lanes_fail (error, LANES_ERROR_FAILED,
                _ ("The path has just come to lead somewhere else. Try again."));
  else if (g_file_test (path, G_FILE_TEST_IS_DIR))
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("“%s” is a folder. Use list_files to see what it holds."), path);
  else if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” is not an ordinary file."), path);
  else
    return g_steal_pointer (&path);
  return NULL;
}

static gboolean
read_in_thread (gpointer data, GError **error)
{
  LanesRequest *request = data;
  gint64 offset = lanes_json_get_int (request->arguments, "offset", 0);
  gsize limit = CLAMP (lanes_json_get_int (request->arguments, "limit", 0), 0, MAX_READ_BYTES);
  g_autofree char *path = dup_unmoved_path (request, error);
  g_auto (LanesFd) fd = path != NULL ? lanes_tree_open_file (path, "") : -1;
  g_autofree guchar *content = g_malloc (limit + 1);
  g_autofree char *encoded = NULL;
  struct stat status;
  gssize count = 0;
  gsize done = 0;

  if (path == NULL)
    return FALSE;

  /* Files in /proc give no size, so one byte more tells whether there is more. */
  while (fd >= 0 &&
         (count = pread (fd, content + done, limit + 1 - done, offset + (off_t) done)) > 0)
    done += count;
  if (fd < 0 || count < 0 || fstat (fd, &status) != 0)
    return lanes_fail_errno (error, _ ("Could not read “%s”"), path);

  encoded = g_base64_encode (content, MIN (done, limit));
  json_object_set_string_member (request->reply, "content", encoded);
  json_object_set_int_member (request->reply, "size",
                              done > 0 ? MAX (status.st_size, offset + (off_t) done)
                                       : status.st_size);
  return TRUE;
}

gboolean
lanes_request_read_file (LanesRequest *request, GError **error)
{
  return lanes_await_thread (read_in_thread, request, error);
}

static gboolean
write_in_thread (gpointer data, GError **error)
{
  LanesRequest *request = data;
  gsize size;
  g_autofree guchar *content =
      g_base64_decode (lanes_json_get_string (request->arguments, "content", ""), &size);
  g_autofree char *path = dup_unmoved_path (request, error);
  g_autofree char *folder = path != NULL ? g_path_get_dirname (path) : NULL;
  struct stat old;
  gboolean existed;

  if (path == NULL)
    return FALSE;

  existed = stat (path, &old) == 0;
  if (g_mkdir_with_parents (folder, 0777) != 0 || access (folder, W_OK) != 0 ||
      (existed && access (path, W_OK) != 0))
    return lanes_fail_errno (error, _ ("Could not write “%s”"), path);
  if (!g_file_set_contents_full (path, (const char *) content, (gssize) size,
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0666, error))
    return FALSE;

  return !existed || chmod (path, old.st_mode & 0777) == 0 ||
         lanes_fail_errno (error, _ ("Could not write “%s”"), path);
}

gboolean
lanes_request_write_file (LanesRequest *request, GError **error)
{
  return lanes_await_thread (write_in_thread, request, error);
}

static gboolean
list_in_thread (gpointer data, GError **error)
{
  Listing *listing = data;
  g_autofree char *path = lanes_request_dup_path (listing->request);

  listing->entries = lanes_tree_list (path, error);
  if (listing->entries == NULL)
    return FALSE;

  json_object_set_int_member (listing->request->reply, "total", listing->entries->len);
  g_ptr_array_set_size (listing->entries, (int) MIN (listing->entries->len, MAX_LISTED));

  return TRUE;
}

gboolean
lanes_request_list_folder (LanesRequest *request, GError **error)
{
  Listing listing = { request };
  g_autoptr (GPtrArray) entries =
      lanes_await_thread (list_in_thread, &listing, error) ? listing.entries : NULL;

  return entries != NULL && lanes_request_reply_with_entries (request, entries, error);
}
