#include "config.h"

#include "lanes-parcel.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdint.h>

#include "lanes-error.h"
#include "lanes-kit-archive.h"
#include "lanes-paths.h"
#include "lanes-process.h"

void
lanes_parcel_free (LanesParcel *self)
{
  g_free (self->fingerprint);
  g_ptr_array_unref (self->names);
  g_ptr_array_unref (self->paths);
  g_free (self);
}

/* Takes both. */
static void
add (LanesParcel *self, char *name, char *path)
{
  g_ptr_array_add (self->names, name);
  g_ptr_array_add (self->paths, path);
}

static gboolean
add_kit (LanesParcel *self, GError **error)
{
  g_autofree char *kit = lanes_program_path (LANES_PROGRAM_KIT);
  g_autoptr (GDir) folder = g_dir_open (kit, 0, error);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    add (self, g_build_filename ("kit", name, NULL), g_build_filename (kit, name, NULL));
  return folder != NULL;
}

/* With this variable the loader lists what it would load, as it does for ldd. */
static LANES_SUSPENDS gboolean
add_libraries (LanesParcel *self, const char *program, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GRegex) line =
      g_regex_new ("^\t(?:([^ /]+) => )?(/.+) \\(0x[0-9a-f]+\\)$", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *list = NULL;

  g_subprocess_launcher_setenv (launcher, "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  g_subprocess_launcher_unsetenv (launcher, "LD_PRELOAD");
  list = lanes_process_run (launcher, (const char *const[]){ program, NULL }, cancellable, error);
  if (list == NULL)
    return FALSE;

  for (g_regex_match (line, list, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *name = g_match_info_fetch (match, 1);
      g_autofree char *path = g_match_info_fetch (match, 2);
      const char *arrow = strstr (path, " => ");

      add (self, g_strdup (*name != '\0' ? name : "ld.so"),
           g_strdup (arrow != NULL ? arrow + strlen (" => ") : path));
    }
  return TRUE;
}

static gboolean
take_fingerprint (LanesParcel *self, GError **error)
{
  g_autoptr (GString) facts = g_string_new (NULL);

  for (guint i = 0; i < self->paths->len; i++)
    {
      const char *path = self->paths->pdata[i];
      GStatBuf status;

      if (g_stat (path, &status) != 0)
        return lanes_fail_errno (error, _ ("Could not read %s"), path);
      g_string_append_printf (facts, "%s %jd %jd\n", path, (intmax_t) status.st_size,
                              (intmax_t) status.st_mtime);
    }

  self->fingerprint = g_compute_checksum_for_string (G_CHECKSUM_SHA256, facts->str, -1);
  self->fingerprint[16] = '\0';
  return TRUE;
}

LanesParcel *
lanes_parcel_find (GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesParcel) self = g_new0 (LanesParcel, 1);
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_HOST);

  self->names = g_ptr_array_new_with_free_func (g_free);
  self->paths = g_ptr_array_new_with_free_func (g_free);
  if (!add_kit (self, error) || !add_libraries (self, program, cancellable, error))
    return NULL;
  add (self, g_strdup (LANES_PARCEL_PROGRAM), g_steal_pointer (&program));
  return take_fingerprint (self, error) ? g_steal_pointer (&self) : NULL;
}

int
lanes_parcel_open (const LanesParcel *self, GError **error)
{
  return lanes_kit_archive_open_files (self->names, self->paths, error);
}
