#include "lanes-motion.h"

static gint64 now = 1;

static gboolean
moves (LanesMotion *motion, int x, int y, int width, int height)
{
  return lanes_motion_add (motion, &(LanesRect){ x, y, width, height }, 1, now);
}

static void
test_caret_and_spinner (void)
{
  g_autoptr (LanesMotion) motion = lanes_motion_new ();
  LanesRect both[] = { { 10, 700, 1, 18 }, { 1210, 20, 30, 30 } };

  g_assert_true (moves (motion, 10, 700, 1, 18));
  g_assert_true (moves (motion, 1200, 10, 20, 20));
  g_assert_false (moves (motion, 1240, 50, 20, 20));
  g_assert_false (lanes_motion_add (motion, both, 2, now));
  g_assert_true (moves (motion, 600, 400, 12, 12));
}

static void
test_large_change (void)
{
  g_autoptr (LanesMotion) motion = lanes_motion_new ();

  g_assert_true (moves (motion, 0, 0, 8192, 4000));
  g_assert_true (moves (motion, 0, 0, 8192, 4000));
  g_assert_true (moves (motion, 600, 400, 12, 12));
}

static void
test_spinner_outlasts_large_change (void)
{
  g_autoptr (LanesMotion) motion = lanes_motion_new ();

  g_assert_true (moves (motion, 1200, 10, 20, 20));
  g_assert_true (moves (motion, 0, 0, 1280, 800));
  now += 100;
  g_assert_false (moves (motion, 1200, 10, 20, 20));
}

static void
test_parts_make_no_spinner (void)
{
  g_autoptr (LanesMotion) motion = lanes_motion_new ();

  g_assert_true (moves (motion, 0, 0, 1280, 390));
  now += 5;
  g_assert_true (moves (motion, 600, 400, 12, 12));
  now += 100;
  g_assert_true (moves (motion, 600, 400, 12, 12));
}

static void
test_place_calms_down (void)
{
  g_autoptr (LanesMotion) motion = lanes_motion_new ();

  g_assert_true (moves (motion, 10, 700, 1, 18));
  for (int blink = 0; blink < 10; blink++)
    {
      now += 600;
      g_assert_false (moves (motion, 10, 700, 1, 18));
    }
  now += 2000;
  g_assert_true (moves (motion, 10, 700, 1, 18));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/screen/motion/caret-and-spinner-count-once", test_caret_and_spinner);
  g_test_add_func ("/screen/motion/large-change-always-counts", test_large_change);
  g_test_add_func ("/screen/motion/spinner-outlasts-large-change",
                   test_spinner_outlasts_large_change);
  g_test_add_func ("/screen/motion/parts-make-no-spinner", test_parts_make_no_spinner);
  g_test_add_func ("/screen/motion/place-calms-down", test_place_calms_down);
  return g_test_run ();
}
