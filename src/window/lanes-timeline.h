/* The events of the lane in its "item". Choosing one opens the replay there. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_TIMELINE (lanes_timeline_get_type ())
G_DECLARE_FINAL_TYPE (LanesTimeline, lanes_timeline, LANES, TIMELINE, AdwBin)
