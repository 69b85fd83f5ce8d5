#include "config.h"

#include "lanes-network.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-machine.h"
#include "lanes-paths.h"
#include "lanes-process.h"
#include "lanes-stream.h"
#include "lanes-text.h"

#include <fcntl.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define RESTART_DELAY 1000
#define BACKLOG 128
#define MAX_COMPLAINT 200

/* What lanes-net expects. */
#define CARD_FD 3
#define PROXY_NAME "proxy"
#define READY "ready\n"

struct _LanesNetwork
{
  GObject parent_instance;

  char *card;
  char *cell; /* all that the helper sees of the file system */
  GSocketListener *listener;
  GSubprocess *helper;
  GCancellable *helper_gone;
  gboolean closed;
};

G_DEFINE_FINAL_TYPE (LanesNetwork, lanes_network, G_TYPE_OBJECT)

static void
lanes_network_finalize (GObject *object)
{
  LanesNetwork *self = LANES_NETWORK (object);

  g_clear_object (&self->helper);
  g_clear_object (&self->helper_gone);
  g_object_unref (self->listener);
  g_free (self->card);
  g_free (self->cell);

  G_OBJECT_CLASS (lanes_network_parent_class)->finalize (object);
}

static void
lanes_network_class_init (LanesNetworkClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_network_finalize;
}

static void
lanes_network_init (LanesNetwork *self)
{
  self->listener = g_socket_listener_new ();
  g_socket_listener_set_backlog (self->listener, BACKLOG);
}

LanesNetwork *
lanes_network_new (const char *sockets, GError **error)
{
  g_autoptr (LanesNetwork) self = g_object_new (LANES_TYPE_NETWORK, NULL);
  g_autofree char *path = g_build_filename (sockets, "cell", PROXY_NAME, NULL);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);

  self->card = g_build_filename (sockets, LANES_MACHINE_CARD, NULL);
  self->cell = g_path_get_dirname (path);
  g_mkdir (self->cell, 0700);
  g_unlink (path);

  if (!g_socket_listener_add_address (self->listener, address, G_SOCKET_TYPE_STREAM,
                                      G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, error))
    return NULL;
  return g_steal_pointer (&self);
}

static void
on_helper_gone (GObject *helper, GAsyncResult *result, gpointer data)
{
  g_autoptr (GCancellable) gone = data;

  g_cancellable_cancel (gone);
}

static gboolean
wait_until_confined (GSubprocess *helper, GCancellable *cancellable, GError **error)
{
  char answer[MAX_COMPLAINT + 1] = "";
  g_autofree char *complaint = NULL;

  if (lanes_stream_read (g_subprocess_get_stdout_pipe (helper), answer, MAX_COMPLAINT, cancellable,
                         error) < 0)
    return FALSE;
  if (g_str_equal (answer, READY))
    return TRUE;

  complaint = lanes_text_line (g_strstrip (answer), MAX_COMPLAINT);
  return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("The VM’s network helper cannot confine itself (%s). It needs user "
                        "namespaces and seccomp."),
                     complaint);
}

gboolean
lanes_network_plug_in (LanesNetwork *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_NET);
  g_autoptr (GSubprocessLauncher) launcher = NULL;
  g_autoptr (GSubprocess) helper = NULL;
  g_autoptr (GIOStream) card = NULL;

  if (self->helper != NULL && !g_cancellable_is_cancelled (self->helper_gone))
    return TRUE;
  card = lanes_stream_connect (self->card, cancellable, error);
  if (card == NULL)
    return FALSE;
  if (self->closed)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane has ended."));

  /* The helper ends when its standard input does, which is with us. */
  launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                 G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_subprocess_launcher_set_environ (launcher, (char *[]){ NULL });
  g_subprocess_launcher_take_fd (
      launcher,
      fcntl (g_socket_get_fd (g_socket_connection_get_socket (G_SOCKET_CONNECTION (card))),
             F_DUPFD_CLOEXEC, 0),
      CARD_FD);
  helper = g_subprocess_launcher_spawn (launcher, error, program, self->cell, NULL);
  if (helper == NULL)
    return FALSE;

  g_set_object (&self->helper, helper);
  g_clear_object (&self->helper_gone);
  self->helper_gone = g_cancellable_new ();
  g_subprocess_wait_async (helper, NULL, on_helper_gone, g_object_ref (self->helper_gone));
  return wait_until_confined (helper, cancellable, error);
}

GIOStream *
lanes_network_accept (LanesNetwork *self, GCancellable *cancellable, GError **error)
{
  while (lanes_network_plug_in (self, cancellable, error))
    {
      g_autoptr (GCancellable) either = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
      GSocketConnection *connection;

      lanes_deadline_follow (either, self->helper_gone);
      g_socket_listener_accept_async (self->listener, either, LANES_AWAIT);
      connection = g_socket_listener_accept_finish (self->listener, lanes_await (), NULL, NULL);
      if (connection != NULL)
        return G_IO_STREAM (connection);
      if (!lanes_sleep (RESTART_DELAY, cancellable, error))
        break;
    }
  return NULL;
}

void
lanes_network_close (LanesNetwork *self)
{
  g_autoptr (GSubprocess) helper = g_steal_pointer (&self->helper);

  self->closed = TRUE;
  if (helper != NULL)
    lanes_process_end (helper);
}
