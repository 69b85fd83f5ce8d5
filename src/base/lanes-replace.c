#include "config.h"

#include "lanes-replace.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lanes-error.h"

typedef struct
{
  const char *path;
  const char *text;
  int mode;
} Replacement;

gboolean
lanes_replace_file (const char *path, const char *text, int mode, GError **error)
{
  g_autofree char *real = realpath (path, NULL);
  struct stat old;
  gboolean exists = real != NULL && stat (real, &old) == 0;

  if (exists && access (real, W_OK) != 0)
    return lanes_fail_errno (error, _ ("Could not write %s"), path);
  if (exists)
    mode = old.st_mode & 0777;
  if (!g_file_set_contents_full (real ?: path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, mode,
                                 error))
    return FALSE;

  /* The umask has been applied. Some file systems have no permissions to give back. */
  if (exists)
    (void) chmod (real, mode);
  return TRUE;
}

static gboolean
replace_in_thread (gpointer data, GError **error)
{
  const Replacement *job = data;

  return lanes_replace_file (job->path, job->text, job->mode, error);
}

gboolean
lanes_await_replace_file (const char *path, const char *text, int mode, GError **error)
{
  Replacement job = { path, text, mode };

  return lanes_await_thread (replace_in_thread, &job, error);
}
