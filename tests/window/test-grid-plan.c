#include "config.h"

#include "lanes-grid-plan.h"

#define FOOTER 80
#define SPACING 12

static LanesGridPlan
plan (int n_tiles, int width, int height)
{
  return lanes_grid_plan (&(LanesTileShape){ n_tiles, 1.6, FOOTER, 200, SPACING }, width, height);
}

static void
test_one_tile_fills_the_window (void)
{
  g_assert_cmpint (plan (1, 1600, 2000).tile_width, ==, 1600);
  g_assert_cmpint (plan (1, 4000, 1080).tile_height, ==, 1080);
}

static void
test_columns_follow_the_window (void)
{
  g_assert_cmpint (plan (6, 1900, 1000).columns, ==, 3);
  g_assert_cmpint (plan (6, 1000, 1400).columns, ==, 2);
  g_assert_cmpint (plan (6, 336, 600).columns, ==, 1);
}

static void
test_groups_start_new_rows (void)
{
  LanesTileShape shape = { 6, 1.6, FOOTER, 200, SPACING, 20, (int[]){ 4, 1, 1 }, 3 };
  LanesGridPlan grouped = lanes_grid_plan (&shape, 624, 100);

  g_assert_cmpint (grouped.columns, ==, 3);
  g_assert_cmpint (grouped.height, ==, 4 * (125 + FOOTER) + 3 * 20 + 6 * SPACING);
  g_assert_cmpint (lanes_grid_plan (&shape, 1900, 1000).height, <=, 1000);
}

static void
test_each_zoom_shows (void)
{
  LanesTileShape shape = { 6, 1.6, FOOTER, 200, SPACING };
  int fitted = lanes_grid_plan (&shape, 1900, 1000).tile_width;

  g_assert_cmpint (lanes_grid_plan_zoom (&shape, 1900, 1000, -40), ==, 200);
  shape.least_width = lanes_grid_plan_zoom (&shape, 1900, 1000, 40);
  g_assert_cmpint (lanes_grid_plan (&shape, 1900, 1000).tile_width, >, fitted);
  shape.least_width = lanes_grid_plan_zoom (&shape, 1900, 1000, -40);
  g_assert_cmpint (lanes_grid_plan (&shape, 1900, 1000).tile_width, ==, fitted);
}

static void
test_many_tiles_scroll (void)
{
  LanesGridPlan hundred = plan (100, 1900, 1000);

  g_assert_cmpint (hundred.columns, ==, 9);
  g_assert_cmpint (hundred.height, >, 1000);
}

/* The grid asks for the height of the plan for no height at all, and must get by with it. */
static void
test_tiles_keep_their_shape_and_fit (void)
{
  for (int n_tiles = 1; n_tiles <= 100; n_tiles++)
    for (int width = 336; width < 4000; width += 97)
      for (int extra = 0; extra < 1500; extra += 211)
        {
          int height = plan (n_tiles, width, 0).height + extra;
          LanesGridPlan found = plan (n_tiles, width, height);

          g_assert_cmpint (found.tile_width, >=, 200);
          g_assert_cmpint (found.columns * (found.tile_width + SPACING) - SPACING, <=, width);
          g_assert_cmpint (found.height, <=, height);
          g_assert_cmpfloat_with_epsilon (found.tile_height - FOOTER, found.tile_width / 1.6, 1);
        }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/window/grid/one-tile-fills-the-window", test_one_tile_fills_the_window);
  g_test_add_func ("/window/grid/columns-follow-the-window", test_columns_follow_the_window);
  g_test_add_func ("/window/grid/many-tiles-scroll", test_many_tiles_scroll);
  g_test_add_func ("/window/grid/tiles-keep-their-shape-and-fit",
                   test_tiles_keep_their_shape_and_fit);
  g_test_add_func ("/window/grid/groups-start-new-rows", test_groups_start_new_rows);
  g_test_add_func ("/window/grid/each-zoom-shows", test_each_zoom_shows);
  return g_test_run ();
}
