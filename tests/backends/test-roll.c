/* The record of a shared VM, and how its memory is divided. */
#include "lanes-error.h"
#include "lanes-lane-folder.h"
#include "lanes-roll.h"
#include "lanes-test.h"

static LanesRoll *
load_text (const char *text, GError **error)
{
  g_autofree char *path = lanes_lane_folder_path (LANES_TIER_MICROVM, "f00d", "group.json");

  g_assert_true (lanes_lane_folder_create (LANES_TIER_MICROVM, "f00d", NULL));
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return lanes_roll_load ("f00d", error);
}

static LanesRoll *
load_sample (void)
{
  g_autoptr (GError) error = NULL;
  LanesRoll *roll = load_text (
      "{\"version\":1,\"name\":\"team\",\"image\":\"desktop\",\"memory_bytes\":8589934592,"
      "\"disk_bytes\":0,\"cpus\":2,\"lanes\":[{\"id\":\"a\",\"reserved_bytes\":5,\"parked\":false},"
      "{\"id\":\"b\",\"reserved_bytes\":6,\"parked\":false},{\"id\":\"c\",\"reserved_bytes\":7,"
      "\"parked\":true}]}",
      &error);

  g_assert_no_error (error);
  return roll;
}

static void
test_stored (void)
{
  g_autoptr (LanesRoll) first = load_sample ();
  g_autoptr (LanesRoll) again = NULL;

  lanes_roll_remove (first, "a");
  g_assert_true (lanes_roll_store (first, NULL));
  again = lanes_roll_load ("f00d", NULL);
  g_assert_cmpstr (again->options->share, ==, "team");
  g_assert_cmpstr (again->options->image, ==, "desktop");
  g_assert_cmpuint (again->options->memory, ==, 8589934592);
  g_assert_cmpuint (again->options->cpus, ==, 2);
  g_assert_null (lanes_roll_find (again, "a"));
  g_assert_cmpuint (lanes_roll_find (again, "c")->reserved, ==, 7);
  g_assert_cmpuint (lanes_roll_count_awake (again), ==, 1);
}

static void
test_refused (void)
{
  g_autoptr (GError) newer = NULL;
  g_autoptr (GError) damaged = NULL;

  g_assert_null (
      load_text ("{\"version\":2,\"name\":\"team\",\"lanes\":[{\"id\":\"a\"}]}", &newer));
  g_assert_error (newer, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
  g_assert_null (
      load_text ("{\"version\":1,\"name\":\"team\",\"lanes\":[{\"id\":\"../a\"}]}", &damaged));
  g_assert_error (damaged, LANES_ERROR, LANES_ERROR_INVALID);
}

static void
test_apportioned (void)
{
  static const guint64 cases[][4] = {
    { 0, 0, 500, 500 },          { 300, 100, 600, 400 },
    { 900, 600, 600, 400 },      { G_MAXUINT64, G_MAXUINT64, 500, 500 },
    { G_MAXUINT64, 0, 1000, 0 },
  };
  g_autoptr (LanesRoll) roll = load_sample ();

  lanes_roll_find (roll, "c")->own_memory = 200;
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      lanes_roll_find (roll, "a")->own_memory = cases[i][0];
      lanes_roll_find (roll, "b")->own_memory = cases[i][1];
      g_assert_cmpuint (lanes_roll_apportion (roll, "a", 1000), ==, cases[i][2]);
      g_assert_cmpuint (lanes_roll_apportion (roll, "b", 1000), ==, cases[i][3]);
      g_assert_cmpuint (lanes_roll_apportion (roll, "c", 1000), ==, 0);
    }
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/backends/roll/first-format-opens-and-is-stored", test_stored);
  lanes_test_add ("/backends/roll/newer-or-damaged-is-refused", test_refused);
  lanes_test_add ("/backends/roll/parts-add-up-whatever-the-guest-says", test_apportioned);
  return lanes_test_run ();
}
