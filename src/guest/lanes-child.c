#include "config.h"

#include "lanes-child.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-process.h"
#include "lanes-stream.h"

#include <glib/gi18n.h>
#include <sys/prctl.h>

#define LAST_WORDS_SIZE 600
#define MAX_READY_LINE 1024

struct _LanesChild
{
  GObject parent_instance;

  char *name;
  GSubprocess *process;
  GString *output;
  GString *last_words;
  gboolean exited;
  gboolean stopping;
  LanesCondition changed;
};

static guint exited_signal;

G_DEFINE_FINAL_TYPE (LanesChild, lanes_child, G_TYPE_OBJECT)

static void
lanes_child_finalize (GObject *object)
{
  LanesChild *self = LANES_CHILD (object);

  g_free (self->name);
  g_clear_object (&self->process);
  g_string_free (self->output, TRUE);
  g_string_free (self->last_words, TRUE);
  G_OBJECT_CLASS (lanes_child_parent_class)->finalize (object);
}

static void
lanes_child_class_init (LanesChildClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_child_finalize;
  exited_signal = g_signal_new ("exited", LANES_TYPE_CHILD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void
lanes_child_init (LanesChild *self)
{
  self->output = g_string_new (NULL);
  self->last_words = g_string_new (NULL);
}

char *
lanes_child_find_program (const char *const *names)
{
  char *path = NULL;

  for (; *names && !path; names++)
    path = g_find_program_in_path (*names);
  return path;
}

LANES_SUSPENDS static void
read_output (LanesChild *self)
{
  char buffer[MAX_READY_LINE];
  gssize count;

  while ((count = lanes_stream_read (g_subprocess_get_stdout_pipe (self->process), buffer,
                                     sizeof buffer, NULL, NULL)) > 0)
    {
      if (self->output->len < MAX_READY_LINE)
        g_string_append_len (self->output, buffer, count);
      lanes_condition_broadcast (&self->changed);
    }
}

LANES_SUSPENDS static void
read_last_words (LanesChild *self)
{
  char buffer[4096];
  gssize count;

  while ((count = lanes_stream_read (g_subprocess_get_stderr_pipe (self->process), buffer,
                                     sizeof buffer, NULL, NULL)) > 0)
    {
      g_string_append_len (self->last_words, buffer, count);
      if (self->last_words->len > LAST_WORDS_SIZE)
        g_string_erase (self->last_words, 0, self->last_words->len - LAST_WORDS_SIZE);
    }
}

LANES_SUSPENDS static void
watch (LanesChild *self)
{
  g_subprocess_wait_async (self->process, NULL, LANES_AWAIT);
  g_subprocess_wait_finish (self->process, lanes_await (), NULL);

  self->exited = TRUE;
  lanes_condition_broadcast (&self->changed);
  if (!self->stopping)
    g_signal_emit (self, exited_signal, 0);
}

static void
end_with_parent (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

LanesChild *
lanes_child_spawn (GSubprocessLauncher *launcher, const char *const *argv, GError **error)
{
  g_autoptr (LanesChild) self = g_object_new (LANES_TYPE_CHILD, NULL);

  g_subprocess_launcher_set_flags (launcher,
                                   G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  self->name = g_path_get_basename (argv[0]);
  self->process = g_subprocess_launcher_spawnv (launcher, argv, error);
  g_subprocess_launcher_close (launcher);
  if (!self->process)
    return NULL;

  lanes_fiber_spawn_for (self, read_output);
  lanes_fiber_spawn_for (self, read_last_words);
  lanes_fiber_spawn_for (self, watch);
  return g_steal_pointer (&self);
}

const char *
lanes_child_wait_until_ready (LanesChild *self, GCancellable *cancellable, GError **error)
{
  char *end;

  while (!(end = strchr (self->output->str, '\n')))
    if (self->exited || !lanes_condition_wait (&self->changed, cancellable, NULL))
      {
        lanes_child_explain_failure (self, error);
        return NULL;
      }

  *end = '\0';
  return self->output->str;
}

gboolean
lanes_child_is_running (LanesChild *self)
{
  return self && !self->stopping && g_subprocess_get_identifier (self->process) != NULL;
}

LANES_SUSPENDS static void
end (LanesChild *self)
{
  self->stopping = TRUE;
  lanes_process_end (self->process);
}

gboolean
lanes_child_explain_failure (LanesChild *self, GError **error)
{
  g_autofree char *words = NULL;

  end (self);
  words = g_utf8_make_valid (self->last_words->str, self->last_words->len);
  g_clear_error (error);
  return lanes_fail (error, LANES_ERROR_FAILED, _ ("%s did not start in the lane. It said: %s"),
                     self->name, g_strstrip (g_strdelimit (words, "\n", ' ')));
}

void
lanes_child_stop (LanesChild **self)
{
  g_autoptr (LanesChild) child = g_steal_pointer (self);

  if (child)
    end (child);
}
