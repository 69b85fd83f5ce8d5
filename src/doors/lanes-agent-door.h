/* The agent door: HTTP on a unix socket, and on a loopback port while someone has asked for one.
 *
 * A request's token chooses its one lane. Approving, taking over and changing a policy have no
 * route here.
 */
#pragma once

#include "lanes-fleet.h"

#define LANES_TYPE_AGENT_DOOR (lanes_agent_door_get_type ())
G_DECLARE_FINAL_TYPE (LanesAgentDoor, lanes_agent_door, LANES, AGENT_DOOR, GObject)

LanesAgentDoor *lanes_agent_door_open (const char *socket_path, LanesFleet *fleet, GError **error);

/* Keeps the loopback port open until @lane is over, and returns the variables, as NAME=VALUE, with
 * which a program reaches that lane. */
GStrv lanes_agent_door_open_port (LanesAgentDoor *self, LanesLane *lane, GError **error);
