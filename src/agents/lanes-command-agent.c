/* command:CMD runs a program on the host, which drives the lane through the agent door. */

#include "config.h"

#include "lanes-agent.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-stream.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>

#define GRACE_MS 5000
#define KEPT_BYTES (4 * LANES_MAX_ANSWER_CHARS)
#define LIFELINE_FD 3

/* The command gets a process group, with one more member that waits on a pipe from us and then
 * kills the group. So nothing outlives the task, even if the daemon is killed. */
#define WITH_LIFELINE                                                                              \
  "( (trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); exec /bin/sh -c \"$1\" 3<&-"

struct _LanesCommandAgent
{
  LanesAgent parent_instance;
  char *command;
  GStrv environment;
  LanesPortOpener opener;
};

G_DEFINE_FINAL_TYPE (LanesCommandAgent, lanes_command_agent, LANES_TYPE_AGENT)

/* The end of what the command has written to one stream. */
typedef struct
{
  GInputStream *stream;
  GCancellable *cancellable;
  GString *text;
  gboolean ended;
  LanesCondition changed;
} Output;

static void
read_output (gpointer data)
{
  Output *output = data;
  char buffer[8192];
  gssize count;

  while ((count = lanes_stream_read (output->stream, buffer, sizeof buffer, output->cancellable,
                                     NULL)) > 0)
    if (g_string_append_len (output->text, buffer, count)->len > 2 * (gsize) KEPT_BYTES)
      g_string_erase (output->text, 0, KEPT_BYTES);
  output->ended = TRUE;
  lanes_condition_broadcast (&output->changed);
}

LANES_SUSPENDS static char *
finish_output (Output *output)
{
  g_autoptr (GCancellable) grace = lanes_deadline_new (NULL, GRACE_MS);
  g_autoptr (GString) text = output->text;

  /* A process that has left the group may hold the pipe open. */
  while (!output->ended)
    if (!lanes_condition_wait (&output->changed, g_cancellable_is_cancelled (grace) ? NULL : grace,
                               NULL))
      g_cancellable_cancel (output->cancellable);
  return g_utf8_make_valid (text->str, (gssize) text->len);
}

static void
enter_own_group (gpointer data)
{
  setsid ();
}

static GSubprocess *
spawn (LanesCommandAgent *self, LanesTask *task, int lifeline, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  LanesLane *lane = lanes_task_get_lane (task);
  g_auto (GStrv) variables = NULL;

  g_subprocess_launcher_take_fd (launcher, lifeline, LIFELINE_FD);
  variables = self->opener.open_port (self->opener.door, lane, error);
  if (variables == NULL)
    return NULL;

  g_subprocess_launcher_set_environ (launcher, self->environment);
  for (GStrv variable = variables; *variable != NULL; variable++)
    {
      g_auto (GStrv) parts = g_strsplit (*variable, "=", 2);

      g_subprocess_launcher_setenv (launcher, parts[0], parts[1], TRUE);
    }
  g_subprocess_launcher_setenv (launcher, "LANES_LANE", lanes_lane_get_name (lane), TRUE);
  g_subprocess_launcher_setenv (launcher, "LANES_TASK", lanes_task_get_planned (task)->text, TRUE);
  g_subprocess_launcher_set_cwd (launcher, lanes_task_get_plan (task)->folder);
  g_subprocess_launcher_set_child_setup (launcher, enter_own_group, NULL, NULL);
  return g_subprocess_launcher_spawn (launcher, error, "/bin/sh", "-c", WITH_LIFELINE, "sh",
                                      self->command, NULL);
}

LANES_SUSPENDS static gboolean
wait_for_exit (GSubprocess *process, GCancellable *cancellable, GError **error)
{
  g_subprocess_wait_async (process, cancellable, LANES_AWAIT);
  return g_subprocess_wait_finish (process, lanes_await (), error);
}

LANES_SUSPENDS static void
ask_to_end (GSubprocess *process)
{
  g_autoptr (GCancellable) grace = lanes_deadline_new (NULL, GRACE_MS);
  const char *id = g_subprocess_get_identifier (process);

  if (id != NULL)
    kill (-(pid_t) g_ascii_strtoll (id, NULL, 10), SIGTERM);
  if (!wait_for_exit (process, grace, NULL))
    g_subprocess_force_exit (process);
}

/* Each call that the command makes is a step. The one past the limit ends the task. */
static void
on_called (LanesTask *task)
{
  lanes_task_count_step (task, G_MAXUINT, NULL);
}

/* Closes @lifeline. */
LANES_SUSPENDS static char *
supervise (GSubprocess *process, LanesTask *task, int lifeline, GError **error)
{
  g_autoptr (GCancellable) reading = g_cancellable_new ();
  Output out = { g_subprocess_get_stdout_pipe (process), reading, g_string_new (NULL) };
  Output err = { g_subprocess_get_stderr_pipe (process), reading, g_string_new (NULL) };
  gulong handler =
      g_signal_connect_swapped (lanes_task_get_lane (task), "called", G_CALLBACK (on_called), task);
  g_autofree char *out_text = NULL;
  g_autofree char *err_text = NULL;
  gboolean exited;

  lanes_fiber_spawn (read_output, &out, NULL);
  lanes_fiber_spawn (read_output, &err, NULL);
  exited = wait_for_exit (process, lanes_task_get_cancellable (task), error);
  g_signal_handler_disconnect (lanes_task_get_lane (task), handler);
  if (!exited)
    ask_to_end (process);
  close (lifeline);

  out_text = finish_output (&out);
  err_text = finish_output (&err);
  if (!exited)
    return NULL;
  return lanes_agent_read_exit (g_subprocess_get_if_exited (process)
                                    ? g_subprocess_get_exit_status (process)
                                    : 128 + g_subprocess_get_term_sig (process),
                                out_text, err_text, error);
}

static char *
lanes_command_agent_work (LanesAgent *agent, LanesTask *task, GError **error)
{
  g_autoptr (GSubprocess) process = NULL;
  int lifeline[2];

  if (!g_unix_open_pipe (lifeline, FD_CLOEXEC, error))
    return NULL;
  process = spawn (LANES_COMMAND_AGENT (agent), task, lifeline[0], error);
  if (process != NULL)
    return supervise (process, task, lifeline[1], error);
  close (lifeline[1]);
  return NULL;
}

static char *
lanes_command_agent_set_up (LanesAgent *agent, const LanesAgentSetup *setup, GError **error)
{
  LanesCommandAgent *self = LANES_COMMAND_AGENT (agent);

  self->command = g_strdup (setup->argument);
  self->environment = g_strdupv (setup->environment);
  self->opener = *setup->opener;
  return g_strdup (_ ("Command on this computer"));
}

static void
lanes_command_agent_finalize (GObject *object)
{
  LanesCommandAgent *self = LANES_COMMAND_AGENT (object);

  g_free (self->command);
  g_strfreev (self->environment);
  G_OBJECT_CLASS (lanes_command_agent_parent_class)->finalize (object);
}

static void
lanes_command_agent_class_init (LanesCommandAgentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_command_agent_finalize;
  LANES_AGENT_CLASS (klass)->hearing = LANES_HEARS_IN_RESULTS;
  LANES_AGENT_CLASS (klass)->set_up = lanes_command_agent_set_up;
  LANES_AGENT_CLASS (klass)->work = lanes_command_agent_work;
}

static void
lanes_command_agent_init (LanesCommandAgent *self)
{
}
