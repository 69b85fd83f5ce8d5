/* The progress of the image that the daemon is making. It takes no room while there is none. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_IMAGE_BAR (lanes_image_bar_get_type ())
G_DECLARE_FINAL_TYPE (LanesImageBar, lanes_image_bar, LANES, IMAGE_BAR, AdwBin)
