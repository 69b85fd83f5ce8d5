/* The latest events of the lane "item", newest first. It reads them only while it is shown. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_TIMELINE (lanes_timeline_get_type ())
G_DECLARE_FINAL_TYPE (LanesTimeline, lanes_timeline, LANES, TIMELINE, AdwBin)
