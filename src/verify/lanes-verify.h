/* Tests a lane's walls from inside it. */
#pragma once

#include "lanes-link.h"

/* Puts a file and a port on the host for the lane to look for. Returns LanesFinding. */
LANES_SUSPENDS GPtrArray *
lanes_verify (LanesLink *link, guint64 memory_limit, GCancellable *cancellable, GError **error);
