/* The demo: a run of scripted agents in a bundled shop, through the same tools and gate as any. */
#pragma once

#include "lanes-runs.h"

/* Starts the demo in place of any earlier one, and gives a reference to its run. With 0 @n_lanes
 * there is one for each part. From that many on, the last lane has to wait for the budget. */
LANES_SUSPENDS LanesRun *lanes_demo_start (LanesRuns *runs, guint n_lanes, GError **error);
