#include "config.h"

#include "lanes-doorbell.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "lanes-error.h"
#include "lanes-paths.h"

static void
ring (GSocketAddress *address)
{
  g_autoptr (GSocket) bell =
      g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, NULL);

  /* A window that does not listen yet is about to show itself anyway. */
  if (bell != NULL)
    g_socket_connect (bell, address, NULL, NULL);
}

GSocketService *
lanes_doorbell_claim (GError **error)
{
  g_autofree char *lock_path = lanes_path (LANES_FOLDER_RUNTIME, "window.lock");
  g_autofree char *path = lanes_path (LANES_FOLDER_RUNTIME, "window");
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocketService) service = g_socket_service_new ();
  int lock;

  if (!lanes_folder_ensure (LANES_FOLDER_RUNTIME, error))
    return NULL;

  /* Stays open, and so locked, until the process ends. */
  lock = g_open (lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (lock < 0 || flock (lock, LOCK_EX | LOCK_NB) != 0)
    {
      if (errno == EWOULDBLOCK)
        ring (address);
      else
        lanes_fail_errno (error, _ ("Could not lock %s"), lock_path);
      return NULL;
    }

  g_unlink (path);
  if (!g_socket_listener_add_address (G_SOCKET_LISTENER (service), address, G_SOCKET_TYPE_STREAM,
                                      G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, error))
    return NULL;
  return g_steal_pointer (&service);
}
