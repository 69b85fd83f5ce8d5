/* Which DevTools commands an agent may send to its lane's browser. A pure function.
 *
 * It keeps a client to web pages: no files, settings, extensions or proxies of its own. It is a
 * second line of defence; the lane's walls and the proxy hold whatever the browser is told.
 */
#pragma once

#include "lanes-json.h"

typedef enum
{
  LANES_CDP_REFUSE,
  LANES_CDP_FORWARD,
  LANES_CDP_PRETEND, /* answer as if it had been done */
  LANES_CDP_HANG_UP, /* the same, then disconnect the client */
} LanesCdpVerdict;

/* @params may be NULL. */
LanesCdpVerdict lanes_cdp_filter (const char *method, JsonObject *params);
