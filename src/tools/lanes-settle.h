/* Waiting until an action has had its effect, without sleeping for a fixed time. */
#pragma once

#include "lanes-lane.h"

/* What was under way already before the action, and is not waited for. */
typedef struct
{
  guint held;
  guint in_flight;
} LanesTraffic;

LanesTraffic lanes_traffic_measure (LanesLane *lane);

/* Returns when the requests that the action caused are answered and the screen is still. A request
 * that is held for the person is waited for without limit; a slow server or a film is not. */
LANES_SUSPENDS gboolean lanes_settle (LanesLane *lane,
                                      LanesTraffic before,
                                      GCancellable *cancellable,
                                      GError **error);
