/* A tile for each lane of a model, in its order, as large as the window allows.
 *
 * It belongs in a GtkScrolledWindow, and scrolls once tiles would be narrower than the width set.
 */
#pragma once

#include <gtk/gtk.h>

#define LANES_TYPE_GRID (lanes_grid_get_type ())
G_DECLARE_FINAL_TYPE (LanesGrid, lanes_grid, LANES, GRID, GtkWidget)

/* A model of LanesLaneItem. Call it once. */
void lanes_grid_bind_model (LanesGrid *self, GListModel *model);

void lanes_grid_set_tile_width (LanesGrid *self, int tile_width);
