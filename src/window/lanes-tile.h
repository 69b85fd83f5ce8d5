/* One lane in the grid: its screen above a footer of fixed height. */
#pragma once

#include <adwaita.h>

#include "lanes-lane-item.h"

#define LANES_TYPE_TILE (lanes_tile_get_type ())
G_DECLARE_FINAL_TYPE (LanesTile, lanes_tile, LANES, TILE, GtkBox)

GtkWidget *lanes_tile_new (LanesLaneItem *item);

int lanes_tile_measure_footer (LanesTile *self);

/* A tile that is scrolled out of sight asks for no frames. */
void lanes_tile_set_in_view (LanesTile *self, gboolean in_view);
