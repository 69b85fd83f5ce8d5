/* lanes-guest, the program inside a lane. Nothing that it says is trusted by the host. */
#include "config.h"

#include "lanes-error.h"
#include "lanes-layout.h"
#include "lanes-resident.h"
#include "lanes-stream.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <grp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define USAGE "serve | attach FD | relay | keep"

typedef struct
{
  char *folder;
  char *port;
  int listener;
  char *user;
  GStrv words;
  GStrv inherited;
  GError *error;
} Invocation;

static pid_t served_pid;

static void
forward_signal (int number)
{
  kill (served_pid, number);
}

/* Process 1 inherits every orphan. It stays behind to reap them, and ends when its child does. */
static void
become_init (void)
{
  int status = 0;
  pid_t pid;

  if ((served_pid = fork ()) <= 0)
    return;

  signal (SIGTERM, forward_signal);
  signal (SIGINT, forward_signal);
  do
    pid = wait (&status);
  while (pid != served_pid && (pid >= 0 || errno == EINTR));
  _exit (WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status));
}

static GIOStream *
create_stream (int input_fd, int output_fd)
{
  g_autoptr (GInputStream) input = g_unix_input_stream_new (input_fd, FALSE);
  g_autoptr (GOutputStream) output = g_unix_output_stream_new (output_fd, FALSE);

  g_unix_set_fd_nonblocking (input_fd, TRUE, NULL);
  g_unix_set_fd_nonblocking (output_fd, TRUE, NULL);
  return g_simple_io_stream_new (input, output);
}

static gboolean
become_user (const char *user, GError **error)
{
  g_auto (GStrv) ids = g_strsplit (user, ":", 2);
  guint64 uid;
  guint64 gid;

  if (g_strv_length (ids) != 2 ||
      !g_ascii_string_to_unsigned (ids[0], 10, 0, G_MAXINT32, &uid, NULL) ||
      !g_ascii_string_to_unsigned (ids[1], 10, 0, G_MAXINT32, &gid, NULL))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("--user takes two numbers, such as 1000:1000."));
  if (setgroups (0, NULL) != 0 || setgid (gid) != 0 || setuid (uid) != 0)
    return lanes_fail_errno (error, _ ("Could not become user %s"), user);
  return TRUE;
}

static gboolean
on_stop_signal (gpointer stop)
{
  g_cancellable_cancel (stop);
  return G_SOURCE_CONTINUE;
}

LANES_SUSPENDS static gboolean
serve (Invocation *self, GError **error)
{
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (LanesResident) resident = NULL;
  g_autoptr (GIOStream) port = NULL;
  g_autoptr (GSocket) listener = NULL;

  if (self->listener != 0)
    {
      if (!(listener = g_socket_new_from_fd (self->listener, error)))
        return FALSE;
      fcntl (self->listener, F_SETFD, FD_CLOEXEC);
    }
  if (self->port)
    {
      int fd = open (self->port, O_RDWR | O_NOCTTY | O_CLOEXEC);

      if (fd < 0)
        return lanes_fail_errno (error, _ ("Could not open %s"), self->port);
      port = create_stream (fd, fd);
    }
  if (self->user && !become_user (self->user, error))
    return FALSE;

  /* Started through the loader, it would be listed as "ld.so". */
  prctl (PR_SET_NAME, "lanes-guest");
  g_unix_signal_add_full (G_PRIORITY_DEFAULT, SIGTERM, on_stop_signal, g_object_ref (stop),
                          g_object_unref);
  g_unix_signal_add_full (G_PRIORITY_DEFAULT, SIGINT, on_stop_signal, g_object_ref (stop),
                          g_object_unref);

  resident = lanes_resident_new (
      lanes_environment_new (self->folder, (const char *const *) self->inherited), port);
  if (listener)
    lanes_resident_listen (resident, listener);
  return lanes_resident_run (resident, stop, error);
}

LANES_SUSPENDS static gboolean
attach (Invocation *self, GError **error)
{
  guint64 fd;

  return g_ascii_string_to_unsigned (self->words[1], 10, 0, G_MAXINT, &fd, error) &&
         lanes_resident_attach (self->folder, fd, error);
}

LANES_SUSPENDS static gboolean
relay (Invocation *self, GError **error)
{
  g_autoptr (GIOStream) stdio = create_stream (STDIN_FILENO, STDOUT_FILENO);
  g_autoptr (GIOStream) wire = NULL;
  gboolean attached;
  int fd;

  if (!(wire = lanes_stream_new_pair (&fd, error)))
    return FALSE;

  attached = lanes_resident_attach (self->folder, fd, error);
  close (fd);
  if (attached)
    lanes_stream_join (stdio, wire, NULL);
  return attached;
}

LANES_SUSPENDS static gboolean
keep (Invocation *self, GError **error)
{
  return lanes_resident_keep (self->folder, error);
}

static const struct
{
  const char *name;
  guint n_words;
  gboolean (*run) (Invocation *self, GError **error);
} commands[] = {
  { "serve", 1, serve },
  { "attach", 2, attach },
  { "relay", 1, relay },
  { "keep", 1, keep },
};

LANES_SUSPENDS static void
run (gpointer data)
{
  Invocation *self = data;

  for (gsize i = 0; self->words && i < G_N_ELEMENTS (commands); i++)
    if (g_strv_length (self->words) == commands[i].n_words &&
        g_str_equal (self->words[0], commands[i].name))
      {
        commands[i].run (self, &self->error);
        return;
      }
  lanes_fail (&self->error, LANES_ERROR_INVALID, _ ("Usage: lanes-guest %s"), USAGE);
}

int
main (int argc, char **argv)
{
  static Invocation self;
  const GOptionEntry entries[] = {
    { "folder", 0, 0, G_OPTION_ARG_FILENAME, &self.folder,
      N_ ("Where the resident keeps its files"), N_ ("PATH") },
    { "port", 0, 0, G_OPTION_ARG_FILENAME, &self.port,
      N_ ("Also serve the wire on this serial port"), N_ ("PATH") },
    { "listener", 0, 0, G_OPTION_ARG_INT, &self.listener,
      N_ ("Also serve wires that connect to this socket"), "FD" },
    { "user", 0, 0, G_OPTION_ARG_FILENAME, &self.user,
      N_ ("Become this user once the port is open"), N_ ("UID:GID") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self.words, NULL, USAGE },
    { NULL },
  };
  g_autoptr (GOptionContext) context = NULL;

  if (getpid () == 1)
    become_init ();

  /* The image's GIO modules were built for the image's GLib, not for the kit's. */
  self.inherited = g_get_environ ();
  g_setenv ("GIO_MODULE_DIR", "/nonexistent", TRUE);
  g_unsetenv ("GIO_EXTRA_MODULES");
  signal (SIGPIPE, SIG_IGN);

  context = g_option_context_new (NULL);
  g_option_context_add_main_entries (context, entries, NULL);
  if (g_option_context_parse (context, &argc, &argv, &self.error))
    {
      self.folder = self.folder ?: g_strdup (LANES_GUEST_FOLDER);
      lanes_fiber_main (run, &self);
    }

  if (self.error)
    fprintf (stderr, "lanes-guest: %s\n", self.error->message);
  return self.error ? (int) lanes_error_classify (self.error) : 0;
}
