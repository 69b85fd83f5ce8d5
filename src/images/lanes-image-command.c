#include "config.h"

#include "lanes-image-command.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-stream.h"
#include "lanes-text.h"

#define MAX_LINE 1000
#define MAX_SHOWN_LINE 300
#define KEPT_LINES 6
#define LIFELINE_GRACE_MS 20000

typedef struct
{
  LanesImageJob *job;
  GString *line;
  GPtrArray *last_lines; /* of the current stage */
  gboolean disk_was_full;
} Transcript;

gboolean
lanes_says_disk_is_full (const char *text)
{
  return g_regex_match_simple ("no space left on device|disk quota exceeded|have enough free space",
                               text, G_REGEX_CASELESS, 0) ||
         strstr (text, g_strerror (ENOSPC)) != NULL;
}

gboolean
lanes_fail_disk_is_full (GError **error)
{
  g_autofree char *folder = lanes_path (LANES_FOLDER_SHARED_DATA, NULL);

  return lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("The disk that holds %s is full. Make room, for example with “lanes image "
                        "rm”, and try again."),
                     folder);
}

static void
finish_line (Transcript *transcript)
{
  g_autofree char *stage = g_strdup (lanes_image_job_get_stage (transcript->job));
  g_autofree char *line = g_utf8_make_valid (transcript->line->str, (gssize) transcript->line->len);

  g_string_truncate (transcript->line, 0);
  if (*g_strstrip (line) == '\0')
    return;
  if (!lanes_image_job_read_progress (transcript->job, line))
    {
      transcript->disk_was_full |= lanes_says_disk_is_full (line);
      if (transcript->last_lines->len == KEPT_LINES)
        g_ptr_array_remove_index (transcript->last_lines, 0);
      g_ptr_array_add (transcript->last_lines,
                       lanes_text_line (g_strdelimit (line, "\t", ' '), MAX_SHOWN_LINE));
    }
  else if (!g_str_equal (stage, lanes_image_job_get_stage (transcript->job)))
    g_ptr_array_set_size (transcript->last_lines, 0);
}

static LANES_SUSPENDS gboolean
read_output (Transcript *transcript, GInputStream *output, GError **error)
{
  char buffer[4096];
  gssize count;

  while ((count = lanes_stream_read (output, buffer, sizeof buffer,
                                     lanes_image_job_get_cancellable (transcript->job), error)) > 0)
    for (gssize i = 0; i < count; i++)
      {
        if (buffer[i] == '\n' || buffer[i] == '\r')
          finish_line (transcript);
        else if (transcript->line->len < MAX_LINE)
          g_string_append_c (transcript->line, buffer[i]);
      }
  finish_line (transcript);
  return count == 0;
}

static gboolean
explain_failure (const Transcript *transcript, GError **error)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  const char *stage = lanes_image_job_get_stage (transcript->job);

  if (transcript->disk_was_full)
    return lanes_fail_disk_is_full (error);
  for (guint i = 0; i < transcript->last_lines->len; i++)
    g_string_append_printf (lines, "\n  %s", (const char *) transcript->last_lines->pdata[i]);

  /* Translators: a stage, such as "Installing packages", and the last lines that it printed */
  return lanes_fail (error, LANES_ERROR_FAILED, _ ("%s failed.%s"), stage, lines->str);
}

static void
set_up_child (gpointer data)
{
  umask (022);
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

static GSubprocess *
spawn (const char *folder, const char *const *argv, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      lanes_podman_new_launcher (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                 G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autofree char *program = g_find_program_in_path (argv[0]);

  if (program == NULL)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                  _ ("The program “%s” is missing. Install it and try again."), argv[0]);
      return NULL;
    }
  g_subprocess_launcher_set_cwd (launcher, folder);
  g_subprocess_launcher_setenv (launcher, "PWD", folder, TRUE);
  g_subprocess_launcher_setenv (launcher, "TMPDIR", folder, TRUE);
  g_subprocess_launcher_setenv (launcher, "LC_ALL", "C.UTF-8", TRUE);
  g_subprocess_launcher_unsetenv (launcher, "LANGUAGE");
  g_subprocess_launcher_set_child_setup (launcher, set_up_child, NULL, NULL);
  return g_subprocess_launcher_spawnv (launcher, argv, error);
}

static LANES_SUSPENDS gboolean
wait_for (GSubprocess *process, GCancellable *cancellable, GError **error)
{
  g_subprocess_wait_async (process, cancellable, LANES_AWAIT);
  return g_subprocess_wait_finish (process, lanes_await (), error);
}

static LANES_SUSPENDS void
interrupt (GSubprocess *process, LanesCommandEnding ending)
{
  g_autoptr (GCancellable) grace = lanes_deadline_new (NULL, LIFELINE_GRACE_MS);

  g_output_stream_close (g_subprocess_get_stdin_pipe (process), NULL, NULL);
  if (ending == LANES_END_BY_SIGNAL || !wait_for (process, grace, NULL))
    lanes_process_end (process);
}

gboolean
lanes_image_command_run (LanesImageJob *job,
                         const char *folder,
                         const char *const *argv,
                         LanesCommandEnding ending,
                         GError **error)
{
  GCancellable *cancellable = lanes_image_job_get_cancellable (job);
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (GPtrArray) last_lines = g_ptr_array_new_with_free_func (g_free);
  Transcript transcript = { job, line, last_lines };
  g_autoptr (GSubprocess) process = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  process = spawn (folder, argv, error);
  if (process == NULL)
    return FALSE;

  if (!read_output (&transcript, g_subprocess_get_stdout_pipe (process), error) ||
      !wait_for (process, cancellable, error))
    {
      interrupt (process, ending);
      return FALSE;
    }
  return g_subprocess_get_successful (process) || explain_failure (&transcript, error);
}
