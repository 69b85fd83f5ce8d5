#include "config.h"

#include "lanes-wheel.h"

static void
test_small_moves_add_up (void)
{
  LanesWheel wheel = { 0 };
  int notches = 0;

  for (int i = 0; i < 27; i++)
    notches += lanes_wheel_turn (&wheel, 0.125);
  g_assert_cmpint (notches, ==, 3);
  g_assert_cmpint (lanes_wheel_turn (&wheel, -1), ==, -1);
}

static void
test_page_stays_near_the_fingers (void)
{
  LanesWheel wheel = { 0 };
  int notches = 0;

  for (int i = 1; i <= 80; i++)
    {
      notches += lanes_wheel_turn (&wheel, 0.125);
      g_assert_cmpfloat (ABS (notches - i * 0.125), <=, 0.5);
    }
}

static void
test_trembling_moves_nothing (void)
{
  LanesWheel wheel = { 0 };

  g_assert_cmpint (lanes_wheel_turn (&wheel, 0.55), ==, 1);
  for (int i = 0; i < 10; i++)
    g_assert_cmpint (lanes_wheel_turn (&wheel, i % 2 == 0 ? -0.125 : 0.125), ==, 0);
}

static void
test_fling_comes_to_rest (void)
{
  LanesWheel wheel = { 0 };
  int notches = 0;

  lanes_wheel_fling (&wheel, -40);
  for (int frame = 0; frame < 60; frame++)
    notches += lanes_wheel_coast (&wheel, 1.0 / 60);
  g_assert_cmpint (notches, ==, -10);
  g_assert_cmpfloat (wheel.velocity, ==, 0);
}

static void
test_touch_stops_a_coast (void)
{
  LanesWheel wheel = { 0 };

  lanes_wheel_fling (&wheel, 100);
  g_assert_cmpint (lanes_wheel_turn (&wheel, 0), ==, 0);
  g_assert_cmpint (lanes_wheel_coast (&wheel, 1), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/window/wheel/small-moves-add-up", test_small_moves_add_up);
  g_test_add_func ("/window/wheel/page-stays-near-the-fingers", test_page_stays_near_the_fingers);
  g_test_add_func ("/window/wheel/trembling-moves-nothing", test_trembling_moves_nothing);
  g_test_add_func ("/window/wheel/fling-comes-to-rest", test_fling_comes_to_rest);
  g_test_add_func ("/window/wheel/touch-stops-a-coast", test_touch_stops_a_coast);
  return g_test_run ();
}
