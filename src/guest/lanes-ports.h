/* The ports on the lane's loopback that lead out over the wire: the proxy's, and those that stand
 * for ports of the host's localhost. Both kinds end at the gate's proxy. */
#pragma once

#include "lanes-wire.h"

#define LANES_TYPE_PORTS (lanes_ports_get_type ())
G_DECLARE_FINAL_TYPE (LanesPorts, lanes_ports, LANES, PORTS, GObject)

LanesPorts *lanes_ports_new (void);

/* While there is no open wire, connections are closed at once. */
void lanes_ports_set_wire (LanesPorts *self, LanesWire *wire);

/* Listens on exactly @ports, of guint16. A port that a program in the lane holds stays its own. */
void lanes_ports_set_host_ports (LanesPorts *self, GArray *ports);

/* Starts listening on first use. 0 on failure. */
guint16 lanes_ports_get_proxy_port (LanesPorts *self, GError **error);
