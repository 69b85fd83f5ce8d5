/* The guest that stays: it owns the desktop and serves one wire at a time, the newest.
 *
 * A wire reaches it as a socket passed to the unix socket in its folder, on a serial port, or as
 * a connection to a socket that it was given.
 */
#pragma once

#include "lanes-environment.h"
#include "lanes-fiber.h"

#define LANES_TYPE_RESIDENT (lanes_resident_get_type ())
G_DECLARE_FINAL_TYPE (LanesResident, lanes_resident, LANES, RESIDENT, GObject)

/* Takes @environment. @port may be NULL. */
LanesResident *lanes_resident_new (LanesEnvironment *environment, GIOStream *port);

/* Also takes each connection to the listening @socket as a wire. */
void lanes_resident_listen (LanesResident *self, GSocket *socket);

/* Serves until @stop fires, then ends the desktop. */
LANES_SUSPENDS gboolean lanes_resident_run (LanesResident *self,
                                            GCancellable *stop,
                                            GError **error);

/* From another process: passes the socket @fd to the resident of @folder, once there is one. */
LANES_SUSPENDS gboolean lanes_resident_attach (const char *folder, int fd, GError **error);

/* Has that resident call lanes_desktop_keep_browser(), and leaves its wire alone. */
LANES_SUSPENDS gboolean lanes_resident_keep (const char *folder, GError **error);
