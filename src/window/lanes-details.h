/* Everything that is known of the lane "item", in full. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_DETAILS (lanes_details_get_type ())
G_DECLARE_FINAL_TYPE (LanesDetails, lanes_details, LANES, DETAILS, AdwBin)
