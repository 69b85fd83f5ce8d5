/* The lanes of a model as tiles, in its order, as large as the window allows.
 *
 * It belongs in a GtkScrolledWindow, and scrolls once tiles would be narrower than the width set.
 * Only the lanes in sight and one row on either side have a tile. Tiles are made a few at a time,
 * between frames, so that a hundred lanes never hold up the window.
 */
#pragma once

#include <gtk/gtk.h>

#include "lanes-lane-item.h"

#define LANES_TYPE_GRID (lanes_grid_get_type ())
G_DECLARE_FINAL_TYPE (LanesGrid, lanes_grid, LANES, GRID, GtkWidget)

/* A model of LanesLaneItem. Call it once. */
void lanes_grid_bind_model (LanesGrid *self, GListModel *model);

void lanes_grid_set_tile_width (LanesGrid *self, int tile_width);

/* The width to set for the next larger or smaller tiles. */
int lanes_grid_find_zoom (LanesGrid *self, gboolean larger);

/* Whether neighbours that share a run have a heading. */
void lanes_grid_set_grouped (LanesGrid *self, gboolean grouped);

/* Does nothing if the lane has no tile. */
void lanes_grid_focus_lane (LanesGrid *self, LanesLaneItem *item);
