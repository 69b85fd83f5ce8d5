/* lanes-pod: process 1 of a lane on a cluster. It does from inside what a backend does from
 * outside, so once the lane has run anything, nothing that it says is trusted.
 *
 *   keep SECONDS  runs lanes-guest, and ends with it or after that long without a connection
 *   attach        makes standard input and output a carrier for that
 */
#include "config.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lanes-anchor.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-layout.h"
#include "lanes-pod-terms.h"
#include "lanes-resident.h"
#include "lanes-stream.h"

/* Not a file, which the lane could remove. */
#define SOCKET_PATH "@lanes-pod"

#define KUBELET_PORT 10250
#define CONNECT_LIMIT_MS 1500
#define ATTACH_LIMIT_MS 30000
#define TICK_MS 250

static gboolean
open_wire (LanesErrand *errand, GError **error)
{
  gboolean attached;
  int fd;

  if ((errand->stream = lanes_stream_new_pair (&fd, error)) == NULL)
    return FALSE;
  attached = lanes_resident_attach (LANES_GUEST_FOLDER, fd, error);
  close (fd);
  return attached;
}

/* 0 if there is no such file or no such line. An empty @label reads the file's first number. */
static guint64
read_number (const char *path, const char *label)
{
  g_autofree char *text = NULL;
  const char *line = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, label) : NULL;

  return line != NULL ? g_ascii_strtoull (line + strlen (label), NULL, 10) : 0;
}

/* A carrier was started from outside the pod, so it has no parent here. It must go on. */
static gboolean
freeze (LanesErrand *errand, GError **error)
{
  g_autoptr (GDir) processes = g_dir_open ("/proc", 0, error);
  const char *name;

  if (processes == NULL)
    return FALSE;

  kill (-1, SIGSTOP);
  while ((name = g_dir_read_name (processes)) != NULL)
    {
      g_autofree char *status = g_build_filename ("/proc", name, "status", NULL);
      pid_t pid = (pid_t) g_ascii_strtoll (name, NULL, 10);

      if (pid > 1 && read_number (status, "\nPPid:") == 0)
        kill (pid, SIGCONT);
    }
  return TRUE;
}

static gboolean
thaw (LanesErrand *errand, GError **error)
{
  kill (-1, SIGCONT);
  return TRUE;
}

/* The working set, as the kubelet counts it, under either version of cgroups. */
static gboolean
read_memory (LanesErrand *errand, GError **error)
{
  guint64 used = read_number ("/sys/fs/cgroup/memory.current", "") +
                 read_number ("/sys/fs/cgroup/memory/memory.usage_in_bytes", "");
  guint64 spare = read_number ("/sys/fs/cgroup/memory.stat", "\ninactive_file ") +
                  read_number ("/sys/fs/cgroup/memory/memory.stat", "\ntotal_inactive_file ");

  json_object_set_int_member (errand->reply, "bytes", (gint64) (used - MIN (used, spare)));
  return TRUE;
}

static LANES_SUSPENDS gboolean
reaches (const char *host, guint port, LanesErrand *errand)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string (host, port);
  g_autoptr (GCancellable) deadline = lanes_deadline_new (errand->cancellable, CONNECT_LIMIT_MS);
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (GSocketConnection) connection = NULL;

  g_socket_client_set_enable_proxy (client, FALSE);
  g_socket_client_connect_async (client, G_SOCKET_CONNECTABLE (address), deadline, LANES_AWAIT);
  connection = g_socket_client_connect_finish (client, lanes_await (), NULL);
  if (connection != NULL)
    lanes_json_set_text (errand->reply, "reached", host);
  return connection != NULL;
}

/* Tries the two things that listen in every cluster: its node's kubelet, and its API server. */
static gboolean
try_network (LanesErrand *errand, GError **error)
{
  const char *node = lanes_json_get_string (errand->arguments, "node", NULL);
  const char *server = g_getenv ("KUBERNETES_SERVICE_HOST");
  guint64 port;

  if (node == NULL || !g_hostname_is_ip_address (node) || server == NULL ||
      !g_hostname_is_ip_address (server) ||
      !g_ascii_string_to_unsigned (g_getenv ("KUBERNETES_SERVICE_PORT") ?: "", 10, 1, G_MAXUINT16,
                                   &port, NULL))
    return lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("The cluster gave the pod no address against which to test its network."));

  json_object_set_boolean_member (errand->reply, "is_closed",
                                  !reaches (node, KUBELET_PORT, errand) &&
                                      !reaches (server, port, errand));
  return TRUE;
}

static const LanesErrandHandler handlers[] = {
  { "freeze", freeze }, { "open-wire", open_wire },     { "read-memory", read_memory },
  { "thaw", thaw },     { "try-network", try_network }, { NULL },
};

typedef struct
{
  char **words;
  GStrv inherited;
  int exit_code;
  GError *error;
} Invocation;

/* Process 1 inherits every orphan. Returns whether @guest was among those that have ended. */
static gboolean
reap (GPid guest, int *exit_code)
{
  int status;
  pid_t pid;

  while ((pid = waitpid (-1, &status, WNOHANG)) > 0)
    if (pid == guest)
      {
        *exit_code = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
        return TRUE;
      }
  return FALSE;
}

static LANES_SUSPENDS void
keep (Invocation *self)
{
  const char *const argv[] = { LANES_KIT_COMMAND ("lanes-guest"), "serve", NULL };
  g_autoptr (LanesAnchor) anchor = NULL;
  gint64 seconds;
  GPid guest;

  if (!g_ascii_string_to_signed (self->words[1], 10, 1, G_MAXINT64, &seconds, &self->error) ||
      (anchor = lanes_anchor_new (SOCKET_PATH, handlers, &self->error)) == NULL ||
      !g_spawn_async (NULL, (char **) argv, self->inherited, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                      &guest, &self->error))
    return;

  self->exit_code = LANES_POD_EXIT_EXPIRED;
  while (!reap (guest, &self->exit_code) && lanes_anchor_get_time_alone (anchor) < seconds)
    lanes_sleep (TICK_MS, NULL, NULL);
}

static LANES_SUSPENDS void
attach (Invocation *self)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, ATTACH_LIMIT_MS);
  g_autoptr (GIOStream) connection = NULL;

  while ((connection = lanes_stream_connect (SOCKET_PATH, NULL, NULL)) == NULL)
    if (!lanes_sleep (TICK_MS, deadline, &self->error))
      return;
  lanes_anchor_relay (connection);
}

static LANES_SUSPENDS void
run (gpointer data)
{
  Invocation *self = data;
  guint n_words = g_strv_length (self->words);

  /* Anywhere else, freezing would stop all that the user runs. */
  if (n_words == 2 && g_str_equal (self->words[0], "keep") && getpid () == 1)
    keep (self);
  else if (n_words == 1 && g_str_equal (self->words[0], "attach"))
    attach (self);
  else
    lanes_fail (&self->error, LANES_ERROR_INVALID, _ ("Only Lanes runs this program."));
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) inherited = g_get_environ ();
  Invocation self = { argv + 1, inherited };

  /* The image's GIO modules were built for the image's GLib, not for the kit's. */
  g_setenv ("GIO_MODULE_DIR", "/nonexistent", TRUE);
  (void) signal (SIGPIPE, SIG_IGN);
  prctl (PR_SET_NAME, "lanes-pod");
  prctl (PR_SET_DUMPABLE, 0);

  lanes_fiber_main (run, &self);
  if (self.error == NULL)
    return self.exit_code;
  g_printerr ("lanes-pod: %s\n", self.error->message);
  return (int) lanes_error_classify (self.error);
}
