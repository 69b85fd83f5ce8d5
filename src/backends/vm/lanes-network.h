/* The other end of the network card of a guest that lacks the kit.
 *
 * It runs lanes-net, which speaks TCP/IP with the guest and can reach one socket: the one that this
 * object listens on. A helper that dies is started again.
 */
#pragma once

#include "lanes-fiber.h"

#define LANES_TYPE_NETWORK (lanes_network_get_type ())
G_DECLARE_FINAL_TYPE (LanesNetwork, lanes_network, LANES, NETWORK, GObject)

/* @sockets is the folder of the machine's sockets. */
LanesNetwork *lanes_network_new (const char *sockets, GError **error);

/* Starts the helper unless it runs, and returns once it has confined itself. */
LANES_SUSPENDS gboolean lanes_network_plug_in (LanesNetwork *self,
                                               GCancellable *cancellable,
                                               GError **error);

/* The guest's next connection to the proxy. */
LANES_SUSPENDS GIOStream *
lanes_network_accept (LanesNetwork *self, GCancellable *cancellable, GError **error);

LANES_SUSPENDS void lanes_network_close (LanesNetwork *self);
