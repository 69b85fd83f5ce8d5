#include "config.h"

#include "lanes-paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lanes-error.h"
#include "lanes-options.h"
#include "lanes-portable.h"

/* How many folders lie between a program and the top of its build tree, at most. */
#define MAX_OPEN_FOLDERS 32
#define MAX_BUILD_DEPTH 4

#define BUILD_MARKER "lanes-uninstalled"
#define BUNDLE_MARKER "lanes-bundle"

static const struct
{
  const char *name;
  const char *build_folder;
  const char *installed_folder; /* NULL: with our other programs */
} programs[] = {
  [LANES_PROGRAM_DAEMON] = { "lanesd", "daemon" },
  [LANES_PROGRAM_WINDOW] = { "lanes-window", "window" },
  [LANES_PROGRAM_SCREEN] = { "lanes-screen", "screen" },
  [LANES_PROGRAM_NET] = { "lanes-net", "net" },
  [LANES_PROGRAM_HOST] = { "lanes-host", "hosts" },
  [LANES_PROGRAM_SLIDES] = { "lanes-slides", "export" },
  [LANES_PROGRAM_KIT] = { "kit", "guest" },
  [LANES_PROGRAM_COMMAND] = { "lanes", "cli", BINDIR },
  [LANES_PROGRAM_SCHEMAS] = { ".", "../data", DATADIR "/glib-2.0/schemas" },
};

static const char *moved_to;

const char *
lanes_instance_name (void)
{
  const char *name = g_getenv ("LANES_INSTANCE");

  return name != NULL && *name != '\0' ? name : "default";
}

gboolean
lanes_instance_check (GError **error)
{
  return lanes_name_is_valid (lanes_instance_name ()) ||
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("LANES_INSTANCE must be 1 to 40 letters, digits, “-”, “_” and “.”."));
}

static gboolean
is_own_folder (const char *path)
{
  struct stat status;

  return path != NULL && lstat (path, &status) == 0 && S_ISDIR (status.st_mode) &&
         status.st_uid == geteuid ();
}

/* MCP clients start us without XDG_RUNTIME_DIR, and podman must be given the same folder every
 * time, so the variable is not used. */
static char *
find_runtime_root (void)
{
  g_autofree char *usual = g_strdup_printf ("/run/user/%u", geteuid ());

  if (is_own_folder (usual))
    return g_steal_pointer (&usual);
  return g_strdup_printf ("/tmp/lanes-%u", geteuid ());
}

char *
lanes_path (LanesFolder folder, const char *name)
{
  g_autofree char *runtime = NULL;

  switch (folder)
    {
    case LANES_FOLDER_CONFIG:
      return g_build_filename (g_get_user_config_dir (), "lanes", lanes_instance_name (), name,
                               NULL);
    case LANES_FOLDER_STATE:
      return g_build_filename (g_get_user_state_dir (), "lanes", lanes_instance_name (), name,
                               NULL);
    case LANES_FOLDER_RUNTIME:
      runtime = find_runtime_root ();
      return g_build_filename (runtime, "lanes", lanes_instance_name (), name, NULL);
    case LANES_FOLDER_SHARED_DATA:
      return g_build_filename (g_get_user_data_dir (), "lanes", name, NULL);
    case LANES_FOLDER_SHARED_RUNTIME:
      runtime = find_runtime_root ();
      return g_build_filename (runtime, name, NULL);
    }
  g_assert_not_reached ();
}

gboolean
lanes_folder_ensure (LanesFolder folder, GError **error)
{
  g_autofree char *path = lanes_path (folder, NULL);

  if (folder == LANES_FOLDER_RUNTIME && !lanes_folder_ensure (LANES_FOLDER_SHARED_RUNTIME, error))
    return FALSE;
  if (g_mkdir_with_parents (path, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), path);

  /* Anyone can make a name in /tmp first. */
  if (folder == LANES_FOLDER_SHARED_RUNTIME && !is_own_folder (path))
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("%s belongs to another user. Have it removed, and try again."), path);
  return TRUE;
}

static gboolean remove_at (int parent, const char *name, int top, guint depth);

static gboolean
remove_entries (DIR *folder, int top, guint depth)
{
  struct dirent *entry;

  rewinddir (folder);
  while ((entry = readdir (folder)) != NULL)
    if (!g_str_equal (entry->d_name, ".") && !g_str_equal (entry->d_name, "..") &&
        !remove_at (dirfd (folder), entry->d_name, top, depth))
      return FALSE;
  return TRUE;
}

/* Each level takes a descriptor, and a lane can nest folders without end. So what lies too deep is
 * moved up into the folder @top, which is gone through until it is empty. */
static gboolean
remove_at (int parent, const char *name, int top, guint depth)
{
  gboolean removed = FALSE;
  DIR *folder;

  if (unlinkat (parent, name, 0) == 0 || errno == ENOENT)
    return TRUE;
  if (errno != EISDIR || fchmodat (parent, name, 0700, 0) != 0)
    return FALSE;
  if (depth == MAX_OPEN_FOLDERS)
    {
      g_autofree char *new_name = g_uuid_string_random ();

      return renameat (parent, name, top, new_name) == 0;
    }

  folder = fdopendir (openat (parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (folder == NULL)
    return FALSE;
  while (!removed && remove_entries (folder, depth == 0 ? dirfd (folder) : top, depth + 1))
    {
      removed = unlinkat (parent, name, AT_REMOVEDIR) == 0;
      if (!removed && errno != ENOTEMPTY)
        break;
    }
  closedir (folder);
  return removed;
}

gboolean
lanes_remove_tree (const char *path, GError **error)
{
  return remove_at (AT_FDCWD, path, -1, 0) ||
         lanes_fail_errno (error, _ ("Could not remove %s"), path);
}

/* The marker counts only if it has the program's owner: a parent folder may be open to all. */
static char *
find_root (const char *marker_name)
{
  g_autofree char *folder = g_file_read_link ("/proc/self/exe", NULL);
  struct stat program;

  if (folder == NULL || stat ("/proc/self/exe", &program) != 0)
    return NULL;

  for (int depth = 0; depth < MAX_BUILD_DEPTH; depth++)
    {
      g_autofree char *child = folder;
      g_autofree char *marker = NULL;
      struct stat status;

      folder = g_path_get_dirname (child);
      marker = g_build_filename (folder, marker_name, NULL);
      if (lstat (marker, &status) == 0 && status.st_uid == program.st_uid)
        return g_steal_pointer (&folder);
    }
  return NULL;
}

void
lanes_programs_move (const char *folder)
{
  moved_to = g_intern_string (folder);
}

char *
lanes_find_bundle (void)
{
  return find_root (BUNDLE_MARKER);
}

char *
lanes_program_path (LanesProgram program)
{
  g_autofree char *root = find_root (BUILD_MARKER);
  g_autofree char *bundle = lanes_find_bundle ();

  if (moved_to != NULL)
    return g_build_filename (moved_to, programs[program].name, NULL);
  if (bundle != NULL)
    return g_build_filename (bundle, programs[program].name, NULL);

  /* The Flatpak's window names the command for programs outside its sandbox. */
  if (program == LANES_PROGRAM_COMMAND && g_strcmp0 (g_getenv ("FLATPAK_ID"), APP_ID) == 0)
    return g_build_filename (g_get_user_data_dir (), "host", "current", "lanes", NULL);
  if (root == NULL)
    return g_build_filename (programs[program].installed_folder ?: PKGLIBEXECDIR,
                             programs[program].name, NULL);
  return g_build_filename (root, "src", programs[program].build_folder, programs[program].name,
                           NULL);
}

void
lanes_init_locale (void)
{
  g_autofree char *root = find_root (BUILD_MARKER);
  g_autofree char *bundle = lanes_find_bundle ();
  g_autofree char *catalogues = bundle != NULL ? g_build_filename (bundle, "locale", NULL)
                                : root != NULL ? g_build_filename (root, "po", NULL)
                                               : NULL;

  if (bundle != NULL)
    lanes_portable_load_modules (bundle);

  /* Arguments and messages are UTF-8 even where no locale is set, as under an MCP client. */
  if (setlocale (LC_ALL, "") == NULL || g_str_equal (nl_langinfo (CODESET), "ANSI_X3.4-1968"))
    (void) setlocale (LC_CTYPE, "C.UTF-8");
  bindtextdomain (GETTEXT_PACKAGE, catalogues ?: LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  /* The errors of D-Bus replies map to our domain only once it is registered. */
  lanes_error_quark ();
}
