#include "config.h"

#include "lanes-carrier.h"

#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-process.h"
#include "lanes-stream.h"
#include "lanes-text.h"

#define MAX_KEPT 4096
#define MAX_SHOWN 500

/* A proxy command that it started may keep standard error open. */
#define LAST_WORDS_MS 500

struct _LanesCarrier
{
  GObject parent_instance;

  GSubprocess *process;
  GString *words;
  GCancellable *quiet; /* standard error has ended, or is no longer read */
};

G_DEFINE_FINAL_TYPE (LanesCarrier, lanes_carrier, G_TYPE_OBJECT)

static void
lanes_carrier_finalize (GObject *object)
{
  LanesCarrier *self = LANES_CARRIER (object);

  g_clear_object (&self->process);
  g_object_unref (self->quiet);
  g_string_free (self->words, TRUE);
  G_OBJECT_CLASS (lanes_carrier_parent_class)->finalize (object);
}

static void
lanes_carrier_class_init (LanesCarrierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_carrier_finalize;
}

static void
lanes_carrier_init (LanesCarrier *self)
{
  self->words = g_string_new (NULL);
  self->quiet = g_cancellable_new ();
}

static LANES_SUSPENDS void
keep_last_words (LanesCarrier *self)
{
  char buffer[MAX_KEPT];
  gssize count;

  while ((count = lanes_stream_read (g_subprocess_get_stderr_pipe (self->process), buffer,
                                     sizeof buffer, self->quiet, NULL)) > 0)
    {
      g_string_append_len (self->words, buffer, count);
      if (self->words->len > MAX_KEPT)
        g_string_erase (self->words, 0, (gssize) (self->words->len - MAX_KEPT));
    }
  g_cancellable_cancel (self->quiet);
}

LanesCarrier *
lanes_carrier_spawn (GSubprocessLauncher *launcher,
                     const char *const *argv,
                     int input_fd,
                     int output_fd,
                     GError **error)
{
  g_autoptr (LanesCarrier) self = g_object_new (LANES_TYPE_CARRIER, NULL);

  g_subprocess_launcher_set_flags (launcher,
                                   G_SUBPROCESS_FLAGS_STDERR_PIPE |
                                       (output_fd < 0 ? G_SUBPROCESS_FLAGS_STDOUT_SILENCE : 0));
  if (input_fd >= 0)
    g_subprocess_launcher_take_stdin_fd (launcher, input_fd);
  if (output_fd >= 0)
    g_subprocess_launcher_take_stdout_fd (launcher, output_fd);
  self->process = g_subprocess_launcher_spawnv (launcher, argv, error);
  g_subprocess_launcher_close (launcher);
  if (self->process == NULL)
    return NULL;

  lanes_fiber_spawn_for (self, keep_last_words);
  return g_steal_pointer (&self);
}

int
lanes_carrier_wait (LanesCarrier *self, GCancellable *cancellable)
{
  gboolean ended;

  g_subprocess_wait_async (self->process, cancellable, LANES_AWAIT);
  ended = g_subprocess_wait_finish (self->process, lanes_await (), NULL);
  if (!ended)
    lanes_process_end (self->process);

  lanes_sleep (LAST_WORDS_MS, self->quiet, NULL);
  g_cancellable_cancel (self->quiet);
  return ended && g_subprocess_get_if_exited (self->process)
             ? g_subprocess_get_exit_status (self->process)
             : LANES_CARRIER_KILLED;
}

char *
lanes_carrier_dup_complaint (LanesCarrier *self)
{
  /* Kubectl logs each of its retries before it says what is wrong. */
  g_autoptr (GRegex) log_line =
      g_regex_new ("^[EWI]\\d{4} .*\n", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autofree char *words = g_regex_replace_literal (log_line, self->words->str, -1, 0, "", 0, NULL);
  gsize length = strlen (words ?: "");
  g_autofree char *end =
      g_utf8_make_valid (words != NULL ? words + length - MIN (length, MAX_SHOWN) : "", -1);

  g_strstrip (g_strdelimit (end, "\r\n\t", ' '));
  return lanes_text_line (*end != '\0' ? end : _ ("no reason was given"), MAX_SHOWN);
}

gboolean
lanes_carrier_said (LanesCarrier *self, const char *words)
{
  return strcasestr (self->words->str, words) != NULL;
}
