/* A DevTools client, such as Playwright, at the agent door.
 *
 * Its commands pass the filter, and wait while the lane is paused. A takeover disconnects it.
 */
#pragma once

#include <libsoup/soup.h>

#include "lanes-lane.h"

#define LANES_CDP_PATH "/cdp"

/* Serves @socket, in a fiber of its own, until either side has gone. */
void lanes_cdp_door_serve (SoupWebsocketConnection *socket, LanesLane *lane);
