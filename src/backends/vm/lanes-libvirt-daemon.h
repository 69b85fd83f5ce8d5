/* Finding and starting the user's libvirt daemon.
 *
 * Libvirt can do this itself, but not for root, and not at the usual socket when an MCP client has
 * started us without XDG_RUNTIME_DIR.
 */
#pragma once

#include "lanes-fiber.h"

/* The daemon's program, or NULL if it is not installed. */
char *lanes_libvirt_daemon_find (void);

/* The URI of a daemon that is listening. */
LANES_SUSPENDS char *lanes_libvirt_daemon_ensure (GError **error);
