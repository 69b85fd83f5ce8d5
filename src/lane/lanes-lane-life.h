/* What those who wait for a program in a lane need to know of the lane's life. */
#pragma once

#include "lanes-lane.h"

/* How often the lane has been started again from its files or from a save. Each time, its guest has
 * forgotten the commands that were under way. */
guint lanes_lane_count_fresh_starts (LanesLane *self);
