#include "config.h"

#include "lanes-grid-plan.h"

static int
share (int total, int parts, int spacing)
{
  return (total - (parts - 1) * spacing) / parts;
}

static int
count_rows (const LanesTileShape *shape, int columns)
{
  int rows = shape->n_groups > 0 ? 0 : (shape->n_tiles + columns - 1) / columns;

  for (int i = 0; i < shape->n_groups; i++)
    rows += (shape->group_sizes[i] + columns - 1) / columns;
  return MAX (1, rows);
}

static int
measure_headings (const LanesTileShape *shape)
{
  return shape->n_groups * (shape->heading_height + shape->spacing);
}

static LanesGridPlan
plan_for (const LanesTileShape *shape, int columns, int tile_width)
{
  int tile_height = (int) (tile_width / shape->aspect) + shape->footer_height;
  int height = count_rows (shape, columns) * (tile_height + shape->spacing) - shape->spacing;

  return (LanesGridPlan){ columns, tile_width, tile_height, height + measure_headings (shape) };
}

LanesGridPlan
lanes_grid_plan (const LanesTileShape *shape, int width, int height)
{
  int most_columns = (width + shape->spacing) / (shape->least_width + shape->spacing);
  LanesGridPlan best = { 0 };

  most_columns = CLAMP (most_columns, 1, MAX (1, shape->n_tiles));
  for (int columns = 1; columns <= most_columns; columns++)
    {
      int row_height =
          share (height - measure_headings (shape), count_rows (shape, columns), shape->spacing);
      int tile_width = MIN (share (width, columns, shape->spacing),
                            (row_height - shape->footer_height) * shape->aspect);

      if (tile_width >= shape->least_width && tile_width > best.tile_width)
        best = plan_for (shape, columns, tile_width);
    }
  if (best.columns > 0)
    return best;

  /* A few tiles in a low window: keep them small, so that there is little to scroll. */
  if (most_columns >= shape->n_tiles)
    return plan_for (shape, most_columns, MIN (shape->least_width, width));
  return plan_for (shape, most_columns, share (width, most_columns, shape->spacing));
}

int
lanes_grid_plan_zoom (const LanesTileShape *shape, int width, int height, int step)
{
  int now = lanes_grid_plan (shape, width, height).tile_width;
  LanesTileShape tried = *shape;

  while (step > 0 ? tried.least_width < LANES_GREATEST_TILE_WIDTH
                  : tried.least_width > LANES_LEAST_TILE_WIDTH)
    {
      tried.least_width =
          CLAMP (tried.least_width + step, LANES_LEAST_TILE_WIDTH, LANES_GREATEST_TILE_WIDTH);
      if ((lanes_grid_plan (&tried, width, height).tile_width - now) * step > 0)
        return tried.least_width;
    }
  return shape->least_width;
}
