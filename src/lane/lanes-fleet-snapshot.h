/* Making a snapshot before the first lane needs it. */
#pragma once

#include "lanes-fleet.h"
#include "lanes-image-job.h"

/* Starts and removes a microVM of the job's image with the default options, outside the budget as
 * all work on images is. Where that fails, the first lane meets the same trouble and explains it.
 */
LANES_SUSPENDS void lanes_fleet_prepare_snapshot (LanesFleet *self, LanesImageJob *job);
