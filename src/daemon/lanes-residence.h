/* What makes this process the instance's one daemon: a lock, a log, and a link to its socket.
 *
 * The link is in the state folder, which clients find from HOME alone. One that is left behind
 * tells them that there may be lanes for a new daemon to adopt.
 */
#pragma once

#include <gio/gio.h>

typedef enum
{
  LANES_RESIDENCE_WON,
  LANES_RESIDENCE_LOST, /* another daemon has its door open */
  LANES_RESIDENCE_FAILED,
} LanesResidenceClaim;

/* Blocks while another daemon is starting or stopping, or what it started is still at work. The
 * lock lasts until this process exits. */
LanesResidenceClaim lanes_residence_claim (GError **error);

/* Leaves the session of whoever started the daemon, and sends its messages to the log. */
gboolean lanes_residence_detach (GError **error);

gboolean lanes_residence_announce (const char *socket_path, GError **error);
void lanes_residence_leave (void);
