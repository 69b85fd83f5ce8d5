/* One lane at full size, with its timeline and details beside it. */
#pragma once

#include <adwaita.h>

#include "lanes-lane-item.h"

#define LANES_TYPE_LANE_PAGE (lanes_lane_page_get_type ())
G_DECLARE_FINAL_TYPE (LanesLanePage, lanes_lane_page, LANES, LANE_PAGE, GtkBox)

/* NULL while the page is not shown. */
LanesLaneItem *lanes_lane_page_get_item (LanesLanePage *self);
void lanes_lane_page_set_item (LanesLanePage *self, LanesLaneItem *item);
