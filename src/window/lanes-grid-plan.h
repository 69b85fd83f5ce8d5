/* How to share a window's area between tiles that all have the same shape. */
#pragma once

#include <gdk/gdk.h>

#define LANES_LEAST_TILE_WIDTH 200
#define LANES_GREATEST_TILE_WIDTH 920

typedef struct
{
  int n_tiles;
  double aspect;     /* of a tile's picture: width over height */
  int footer_height; /* what a tile needs below its picture */
  int least_width;   /* below this, scroll rather than shrink */
  int spacing;
  int heading_height;
  const int *group_sizes; /* each group has a heading and starts a new row */
  int n_groups;           /* 0 for no headings */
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

/* The least width, within the limits, at which tiles become larger or smaller than they are now.
 * @step is the change to try at a time. With no such width, the shape's own. */
int lanes_grid_plan_zoom (const LanesTileShape *shape, int width, int height, int step);
