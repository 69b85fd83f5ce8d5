/* Waiting until an action has had its effect, without sleeping for a fixed time. */
#pragma once

#include "lanes-tool.h"

/* What was under way already before the action, and is not waited for. */
typedef struct
{
  guint held;
  guint in_flight;
} LanesTraffic;

LanesTraffic lanes_traffic_measure (LanesLane *lane);

/* Returns once the program with the focus has handled the input so far, as far as can be told. */
LANES_SUSPENDS gboolean lanes_settle_input (LanesLane *lane,
                                            GCancellable *cancellable,
                                            GError **error);

/* Returns when the input is handled, the requests that it caused are answered, and the screen is
 * still. A request that is held for the person is waited for without limit. A slow server or a film
 * is not, and then the result says so. */
LANES_SUSPENDS gboolean lanes_settle (LanesCall *call, LanesTraffic before, GError **error);
