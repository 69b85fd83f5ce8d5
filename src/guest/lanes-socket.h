/* Unix sockets inside the lane. GSocketClient is not used, as it would look for a proxy. */
#pragma once

#include <gio/gio.h>

/* The stream is a GUnixConnection. */
GIOStream *lanes_socket_connect (const char *path, GError **error);
