/* The sites that the lane "item" has reached or was refused.
 *
 * New ones go at the end and no row ever moves, so a lane cannot slide one under the pointer.
 */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_SITES (lanes_sites_get_type ())
G_DECLARE_FINAL_TYPE (LanesSites, lanes_sites, LANES, SITES, AdwBin)
