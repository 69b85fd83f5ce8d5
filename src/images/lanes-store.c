#include "config.h"

#include "lanes-store.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-paths.h"

#define MEMO "lanes-runtime-folder"

char *
lanes_store_path (const char *name)
{
  g_autofree char *store = lanes_path (LANES_FOLDER_SHARED_DATA, "podman");

  return g_build_filename (store, name, NULL);
}

static char *
read_last_runtime_folder (void)
{
  g_autofree char *memo = lanes_store_path (MEMO);
  char *folder = NULL;

  g_file_get_contents (memo, &folder, NULL, NULL);
  return folder;
}

/* The folder may be under /tmp, where anyone can make a name first. */
static gboolean
is_alive (const char *folder)
{
  g_autofree char *parent = g_path_get_dirname (folder);
  GStatBuf status;

  return g_lstat (parent, &status) == 0 && S_ISDIR (status.st_mode) &&
         status.st_uid == geteuid () && g_file_test (folder, G_FILE_TEST_IS_DIR);
}

/* Podman refuses a store whose runtime folder has changed, and the usual place for one comes and
 * goes with the user's logins. So the last one is used for as long as it exists. */
static char *
find_runtime_folder (void)
{
  g_autofree char *last = read_last_runtime_folder ();
  g_autofree char *store = lanes_store_path (NULL);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, store, -1);
  g_autofree char *name = g_strdup_printf ("podman-%.8s", hash);

  if (last != NULL && is_alive (last))
    return g_steal_pointer (&last);
  return lanes_path (LANES_FOLDER_SHARED_RUNTIME, name);
}

char *
lanes_store_runtime_path (const char *name)
{
  g_autofree char *folder = find_runtime_folder ();

  return g_build_filename (folder, name, NULL);
}

/* These list only containers, and none has outlived its runtime folder. */
static void
drop_databases (void)
{
  static const char *const databases[] = { "libpod/bolt_state.db", "db.sql" };

  for (gsize i = 0; i < G_N_ELEMENTS (databases); i++)
    {
      g_autofree char *path = lanes_store_path (databases[i]);

      g_unlink (path);
    }
}

/* Podman takes the lack of this file for a reboot. If the folder has outlived one, as it can under
 * /tmp, podman 5 finds another boot's id in the file and refuses to work. */
static void
forget_earlier_boot (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "tmp", "alive", NULL);
  g_autofree char *noted = NULL;
  g_autofree char *boot = NULL;

  if (g_file_get_contents (path, &noted, NULL, NULL) && *noted != '\0' &&
      g_file_get_contents ("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL) &&
      !g_str_equal (noted, boot))
    g_unlink (path);
}

static gboolean
create_folder (const char *path, GError **error)
{
  return g_mkdir_with_parents (path, 0700) == 0 ||
         lanes_fail_errno (error, _ ("Could not create %s"), path);
}

/* TOML's strings are JSON's. */
static char *
quote (const char *text)
{
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);

  return lanes_json_print (node);
}

/* Some commands read this file for themselves, whatever their options say. */
static gboolean
write_settings (const char *path, GError **error)
{
  g_autofree char *root = lanes_store_path (NULL);
  g_autofree char *runroot = lanes_store_runtime_path ("run");
  g_autofree char *quoted_root = quote (root);
  g_autofree char *quoted_runroot = quote (runroot);
  g_autofree char *text =
      g_strdup_printf ("[storage]\ndriver = \"overlay\"\ngraphroot = %s\nrunroot = %s\n",
                       quoted_root, quoted_runroot);

  return g_file_set_contents (path, text, -1, error);
}

gboolean
lanes_store_ensure (gboolean *moved, GError **error)
{
  g_autofree char *last = read_last_runtime_folder ();
  g_autofree char *folder = find_runtime_folder ();
  g_autofree char *probe = g_build_filename (folder, "probe", NULL);
  g_autofree char *settings = g_build_filename (folder, "storage.conf", NULL);
  g_autofree char *store = lanes_store_path (NULL);
  g_autofree char *memo = lanes_store_path (MEMO);

  if (!lanes_folder_ensure (LANES_FOLDER_SHARED_RUNTIME, error) || !create_folder (store, error) ||
      !create_folder (probe, error))
    return FALSE;

  forget_earlier_boot (folder);
  *moved = last != NULL && !g_str_equal (last, folder);
  if (*moved)
    drop_databases ();
  if ((last == NULL || *moved) && !g_file_set_contents (memo, folder, -1, error))
    return FALSE;
  return g_file_test (settings, G_FILE_TEST_EXISTS) || write_settings (settings, error);
}
