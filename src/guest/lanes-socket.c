#include "lanes-socket.h"

#include <gio/gunixsocketaddress.h>

GIOStream *
lanes_socket_connect (const char *path, GError **error)
{
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);

  if (!socket || !g_socket_connect (socket, address, NULL, error))
    return NULL;
  return G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
}
