#include "config.h"

#include "lanes-screen-process.h"

#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-screen-protocol.h"
#include "lanes-stream.h"

#include <glib/gi18n.h>
#include <sys/socket.h>

typedef struct
{
  GIOStream *server;
  GIOStream *process;
  GCancellable *cancellable;
} Relay;

static void
run_relay (gpointer data)
{
  Relay *relay = data;

  lanes_stream_join (relay->server, relay->process, relay->cancellable);
  g_object_unref (relay->server);
  g_object_unref (relay->process);
  g_object_unref (relay->cancellable);
}

static GSocket *
open_command_socket (GSubprocessLauncher *launcher, GError **error)
{
  GSocket *socket;
  int fds[2];

  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds) != 0)
    {
      lanes_fail_errno (error, _ ("Could not connect to the lane’s screen"));
      return NULL;
    }

  g_subprocess_launcher_take_fd (launcher, fds[1], LANES_SCREEN_COMMAND_FD);
  socket = g_socket_new_from_fd (fds[0], error);
  if (socket == NULL)
    close (fds[0]);
  else
    g_socket_set_blocking (socket, FALSE);
  return socket;
}

GSubprocess *
lanes_screen_process_spawn (GIOStream *vnc,
                            gboolean is_far,
                            GCancellable *relaying,
                            GSocket **commands,
                            GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_SCREEN);
  g_autoptr (GSocket) socket = open_command_socket (launcher, error);
  g_autoptr (GIOStream) stream = NULL;
  GSubprocess *process;
  Relay relay;
  int fd;

  if (socket == NULL || (stream = lanes_stream_new_pair (&fd, error)) == NULL)
    return NULL;

  /* The daemon's environment may hold keys. */
  g_subprocess_launcher_set_environ (launcher, (char *[]){ NULL });
  g_subprocess_launcher_take_fd (launcher, fd, LANES_SCREEN_VNC_FD);
  process = g_subprocess_launcher_spawn (launcher, error, program,
                                         is_far ? LANES_SCREEN_COMPRESS : NULL, NULL);
  if (process == NULL)
    return NULL;

  relay = (Relay){ g_object_ref (vnc), g_steal_pointer (&stream), g_object_ref (relaying) };
  lanes_fiber_spawn (run_relay, g_memdup2 (&relay, sizeof relay), g_free);
  *commands = g_steal_pointer (&socket);
  return process;
}
