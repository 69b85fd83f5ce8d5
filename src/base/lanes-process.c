#include "config.h"

#include "lanes-process.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-text.h"

#define GRACE_MS 5000
#define MAX_COMPLAINT 600

static char *
bytes_to_text (GBytes *bytes, gsize keep_last)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  gsize length = MIN (size, keep_last);

  return size == 0 ? g_strdup ("") : g_utf8_make_valid (data + size - length, (gssize) length);
}

static GSubprocess *
spawn (GSubprocessLauncher *launcher, const char *const *argv, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GSubprocess *process;

  g_subprocess_launcher_set_flags (launcher,
                                   G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  process = g_subprocess_launcher_spawnv (launcher, argv, &cause);
  if (g_error_matches (cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
    lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                _ ("The program “%s” is missing. Install it and try again."), argv[0]);
  else if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return process;
}

char *
lanes_process_run (GSubprocessLauncher *launcher,
                   const char *const *argv,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GSubprocessLauncher) plain =
      launcher == NULL ? g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE) : NULL;
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (GBytes) out = NULL;
  g_autoptr (GBytes) err = NULL;
  g_autofree char *tail = NULL;
  g_autofree char *complaint = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  process = spawn (launcher != NULL ? launcher : plain, argv, error);
  if (process == NULL)
    return NULL;

  g_subprocess_communicate_async (process, NULL, cancellable, LANES_AWAIT);
  if (!g_subprocess_communicate_finish (process, lanes_await (), &out, &err, error))
    {
      lanes_process_end (process);
      return NULL;
    }
  if (g_subprocess_get_successful (process))
    return bytes_to_text (out, G_MAXSSIZE);

  tail = bytes_to_text (err, MAX_COMPLAINT);
  complaint = lanes_text_block (g_strstrip (tail), MAX_COMPLAINT);
  lanes_fail (error, LANES_ERROR_FAILED, _ ("%s failed: %s"), argv[0],
              *complaint != '\0' ? complaint : _ ("it gave no reason"));
  return NULL;
}

void
lanes_process_end (GSubprocess *process)
{
  g_autoptr (GCancellable) grace = lanes_deadline_new (NULL, GRACE_MS);

  g_subprocess_send_signal (process, SIGTERM);
  g_subprocess_wait_async (process, grace, LANES_AWAIT);
  if (g_subprocess_wait_finish (process, lanes_await (), NULL))
    return;

  g_subprocess_force_exit (process);
  g_subprocess_wait_async (process, NULL, LANES_AWAIT);
  g_subprocess_wait_finish (process, lanes_await (), NULL);
}
