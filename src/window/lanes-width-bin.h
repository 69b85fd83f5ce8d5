/* A bin that may be as narrow as a phone whatever its child needs, and says when it is "narrow".
 *
 * Templates bind to that property to make the child fit. It stands in for AdwBreakpointBin, which
 * libadwaita 1.2 does not have.
 */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_WIDTH_BIN (lanes_width_bin_get_type ())
G_DECLARE_FINAL_TYPE (LanesWidthBin, lanes_width_bin, LANES, WIDTH_BIN, AdwBin)
