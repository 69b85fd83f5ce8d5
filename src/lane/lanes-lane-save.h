/* Turning a lane that someone has set up into an image. */
#pragma once

#include "lanes-image-job.h"
#include "lanes-image.h"
#include "lanes-lane.h"

/* Makes the image that has the job's name. A lane that boots from a disk is paused meanwhile. */
LANES_SUSPENDS LanesImage *lanes_lane_save (LanesLane *self, LanesImageJob *job, GError **error);
