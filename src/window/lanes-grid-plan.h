/* How to share a window's area between tiles that all have the same shape. */
#pragma once

#include <gdk/gdk.h>

typedef struct
{
  int n_tiles;
  double aspect;     /* of a tile's picture: width over height */
  int footer_height; /* what a tile needs below its picture */
  int least_width;   /* below this, scroll rather than shrink */
  int spacing;
} LanesTileShape;

typedef struct
{
  int columns;
  int tile_width;
  int tile_height;
  int height; /* of all rows */
} LanesGridPlan;

/* The largest tiles that fit @width × @height. If none do, as many columns as fit the width. */
LanesGridPlan lanes_grid_plan (const LanesTileShape *shape, int width, int height);
