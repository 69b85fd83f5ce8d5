/* One window for each instance, with or without a session bus.
 *
 * The first process holds a lock and listens on a socket. Later ones ring there, and exit.
 */
#pragma once

#include <gio/gio.h>

/* A service whose "incoming" signal is the ring, or NULL with no error after ringing another's. */
GSocketService *lanes_doorbell_claim (GError **error);
