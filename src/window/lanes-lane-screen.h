/* A lane's screen with its state written on it, or only its state while there is no picture.
 *
 * It passes "item", "frame-rate" and "enlarges" on to its view. While it is "interactive", nothing
 * covers the picture.
 */
#pragma once

#include <adwaita.h>

#include "lanes-screen-view.h"

#define LANES_TYPE_LANE_SCREEN (lanes_lane_screen_get_type ())
G_DECLARE_FINAL_TYPE (LanesLaneScreen, lanes_lane_screen, LANES, LANE_SCREEN, AdwBin)

LanesScreenView *lanes_lane_screen_get_view (LanesLaneScreen *self);
