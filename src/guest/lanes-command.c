/* The request "run": a shell command with bounded output.
 *
 * A command has an id. It goes on when the wire is lost, and its result is kept until the host has
 * acknowledged it, so a host that asks again never runs it twice.
 */
#include "config.h"

#include "lanes-request.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>

/* Of long output, the start and the end are kept: this much of each. */
#define KEPT_BYTES (16 * 1024)
#define READ_SIZE 65536
#define MAX_UNACKNOWLEDGED 64
#define TERMINATE_GRACE_MS 2000

typedef struct
{
  GPollableInputStream *pipe;
  GString *start;
  GString *end;
  guint64 n_dropped;
} Output;

G_DECLARE_FINAL_TYPE (LanesCommand, lanes_command, LANES, COMMAND, GObject)

struct _LanesCommand
{
  GObject parent_instance;

  char *id;
  GSubprocess *process;
  pid_t group;
  Output *out;
  Output *err;
  gboolean stopped;
  JsonObject *result;
  LanesCondition finished;
};

static GQueue commands = G_QUEUE_INIT;

G_DEFINE_FINAL_TYPE (LanesCommand, lanes_command, G_TYPE_OBJECT)

static void
output_clear (gpointer data)
{
  Output *output = data;

  g_object_unref (output->pipe);
  g_string_free (output->start, TRUE);
  g_string_free (output->end, TRUE);
}

static void
output_unref (gpointer output)
{
  g_rc_box_release_full (output, output_clear);
}

static void
output_append (Output *output, const char *data, gsize size)
{
  gsize n_first = MIN (size, KEPT_BYTES - output->start->len);

  g_string_append_len (output->start, data, n_first);
  g_string_append_len (output->end, data + n_first, size - n_first);
  if (output->end->len > KEPT_BYTES)
    {
      output->n_dropped += output->end->len - KEPT_BYTES;
      g_string_erase (output->end, 0, output->end->len - KEPT_BYTES);
    }
}

/* One read empties a pipe of the usual size. FALSE at its end. */
static gboolean
output_read (GObject *pipe, gpointer data)
{
  g_autofree char *buffer = g_malloc (READ_SIZE);
  g_autoptr (GError) error = NULL;
  Output *output = data;
  gssize count =
      g_pollable_input_stream_read_nonblocking (output->pipe, buffer, READ_SIZE, NULL, &error);

  if (count > 0)
    output_append (output, buffer, count);
  return count > 0 || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
}

/* Reads until the pipe ends, which may be long after the command: what that left running in the
 * background must be able to go on writing. */
static Output *
output_new (GInputStream *pipe)
{
  Output *output = g_rc_box_new0 (Output);
  g_autoptr (GSource) source = NULL;

  output->pipe = g_object_ref (G_POLLABLE_INPUT_STREAM (pipe));
  output->start = g_string_new (NULL);
  output->end = g_string_new (NULL);
  source = g_pollable_input_stream_create_source (output->pipe, NULL);
  g_source_set_callback (source, G_SOURCE_FUNC (output_read), g_rc_box_acquire (output),
                         output_unref);
  g_source_attach (source, NULL);
  return output;
}

static void
output_report (Output *output, JsonObject *result, const char *name)
{
  g_autoptr (GString) bytes = NULL;
  g_autofree char *text = NULL;

  output_read (NULL, output);
  bytes = g_string_new_len (output->start->str, output->start->len);
  if (output->n_dropped > 0)
    {
      g_string_append_printf (bytes, "\n[%" G_GUINT64_FORMAT " bytes left out]\n",
                              output->n_dropped);
      json_object_set_boolean_member (result, "truncated", TRUE);
    }
  g_string_append_len (bytes, output->end->str, output->end->len);
  text = g_utf8_make_valid (bytes->str, bytes->len);
  json_object_set_string_member (result, name, text);
}

static void
lanes_command_finalize (GObject *object)
{
  LanesCommand *self = LANES_COMMAND (object);

  g_free (self->id);
  g_clear_object (&self->process);
  g_clear_pointer (&self->out, output_unref);
  g_clear_pointer (&self->err, output_unref);
  g_clear_pointer (&self->result, json_object_unref);
  G_OBJECT_CLASS (lanes_command_parent_class)->finalize (object);
}

static void
lanes_command_class_init (LanesCommandClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_command_finalize;
}

static void
lanes_command_init (LanesCommand *self)
{
}

LANES_SUSPENDS static void
watch (LanesCommand *self)
{
  g_subprocess_wait_async (self->process, NULL, LANES_AWAIT);
  g_subprocess_wait_finish (self->process, lanes_await (), NULL);

  self->result = json_object_new ();
  json_object_set_int_member (self->result, "exit_code",
                              g_subprocess_get_if_exited (self->process)
                                  ? g_subprocess_get_exit_status (self->process)
                                  : 128 + g_subprocess_get_term_sig (self->process));
  json_object_set_boolean_member (self->result, "stopped", self->stopped);
  output_report (self->out, self->result, "stdout");
  output_report (self->err, self->result, "stderr");
  lanes_condition_broadcast (&self->finished);
}

LANES_SUSPENDS static gboolean
wait_for_result (LanesCommand *self, GCancellable *cancellable, GError **error)
{
  while (!self->result)
    if (!lanes_condition_wait (&self->finished, cancellable, error))
      return FALSE;
  return TRUE;
}

LANES_SUSPENDS static void
stop (LanesCommand *self)
{
  g_autoptr (GCancellable) grace = lanes_deadline_new (NULL, TERMINATE_GRACE_MS);

  if (self->result || self->group <= 0)
    return;

  self->stopped = TRUE;
  kill (-self->group, SIGTERM);
  wait_for_result (self, grace, NULL);
  kill (-self->group, SIGKILL);
}

/* When memory runs out, the kernel should pick a command before the desktop. */
static void
enter_own_session (gpointer data)
{
  int fd = open ("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

  setsid ();
  if (fd >= 0 && write (fd, "500", 3) >= 0)
    close (fd);
}

static LanesCommand *
spawn (LanesEnvironment *environment,
       const char *id,
       const char *text,
       gboolean background,
       GError **error)
{
  g_autoptr (LanesCommand) self = g_object_new (lanes_command_get_type (), NULL);
  g_autoptr (GSubprocessLauncher) launcher = lanes_environment_create_launcher (environment);
  g_autofree char *shell = lanes_child_find_program ((const char *[]){ "bash", "sh", NULL });
  g_autofree char *log_name = g_strconcat ("command-", id, ".log", NULL);
  g_autofree char *log = lanes_environment_path (environment, log_name);
  g_autofree char *note = NULL;

  if (!shell)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("This lane’s image has no shell."));
      return NULL;
    }

  g_subprocess_launcher_set_child_setup (launcher, enter_own_session, NULL, NULL);
  g_subprocess_launcher_set_flags (launcher, background ? G_SUBPROCESS_FLAGS_STDERR_MERGE
                                                        : G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                                              G_SUBPROCESS_FLAGS_STDERR_PIPE);
  if (background)
    g_subprocess_launcher_set_stdout_file_path (launcher, log);
  if (!(self->process =
            g_subprocess_launcher_spawn (launcher, error, shell, "-c", "--", text, NULL)))
    return NULL;

  self->id = g_strdup (id);
  self->group = g_ascii_strtoll (g_subprocess_get_identifier (self->process) ?: "0", NULL, 10);
  if (background)
    {
      note = g_strdup_printf (_ ("Started in the background as process %d. Its output goes to %s."),
                              self->group, log);
      self->result = json_object_new ();
      json_object_set_int_member (self->result, "exit_code", 0);
      lanes_json_set_text (self->result, "stdout", note);
    }
  else
    {
      self->out = output_new (g_subprocess_get_stdout_pipe (self->process));
      self->err = output_new (g_subprocess_get_stderr_pipe (self->process));
      lanes_fiber_spawn_for (self, watch);
    }
  return g_steal_pointer (&self);
}

static LanesCommand *
find_or_spawn (LanesRequest *request, GError **error)
{
  const char *id = lanes_json_get_string (request->arguments, "id", "");
  LanesCommand *self;

  for (GList *link = commands.head; link; link = link->next)
    if (g_str_equal (LANES_COMMAND (link->data)->id, id))
      return g_object_ref (link->data);

  self = spawn (lanes_desktop_get_environment (request->desktop), id,
                lanes_json_get_string (request->arguments, "command", ""),
                lanes_json_get_boolean (request->arguments, "background", FALSE), error);
  if (self)
    g_queue_push_tail (&commands, g_object_ref (self));
  if (commands.length > MAX_UNACKNOWLEDGED)
    g_object_unref (g_queue_pop_head (&commands));
  return self;
}

typedef struct
{
  LanesCommand *command;
  LanesChannel *channel;
} Listener;

static void
listener_free (gpointer data)
{
  Listener *listener = data;

  g_object_unref (listener->command);
  g_object_unref (listener->channel);
  g_free (listener);
}

LANES_SUSPENDS static void
listen_to_host (gpointer data)
{
  Listener *listener = data;
  gboolean received = FALSE;

  while (!received)
    {
      g_autoptr (JsonObject) message =
          lanes_message_read (G_IO_STREAM (listener->channel), NULL, NULL);

      if (!message && lanes_channel_is_cut (listener->channel))
        return;

      /* A host that closes the channel has given the command up. */
      received = !message || lanes_json_get_boolean (message, "received", FALSE);
      stop (listener->command);
    }

  if (g_queue_remove (&commands, listener->command))
    g_object_unref (listener->command);
}

gboolean
lanes_request_run (LanesRequest *request, GError **error)
{
  g_autoptr (LanesCommand) self = find_or_spawn (request, error);
  Listener listener;

  if (!self)
    return FALSE;

  listener = (Listener){ g_object_ref (self), g_object_ref (LANES_CHANNEL (request->channel)) };
  lanes_fiber_spawn (listen_to_host, g_memdup2 (&listener, sizeof listener), listener_free);

  return lanes_request_reply (request, error) &&
         wait_for_result (self, request->cancellable, error) &&
         lanes_message_write (request->channel, self->result, request->cancellable, error);
}
