#include "lanes-forecast.h"
#include "lanes-paths.h"
#include "lanes-test.h"
#include "lanes-units.h"

static const LanesOptions desktop = { .kind = LANES_KIND_DESKTOP };
static const LanesPlan plan = { .image = (char *) "desktop", .memory_limit = 2 * LANES_GB };

static char *
store (const char *text)
{
  char *path = lanes_path (LANES_FOLDER_STATE, "reservations.json");

  g_assert_true (lanes_folder_ensure (LANES_FOLDER_STATE, NULL));
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

static void
learn (LanesForecast *forecast, guint times, guint megabytes)
{
  while (times-- > 0)
    lanes_forecast_learn (forecast, &desktop, &plan, megabytes * LANES_MB);
}

static guint64
predict (LanesForecast *forecast)
{
  return lanes_forecast_predict (forecast, &desktop, &plan) / LANES_MB;
}

static LANES_SUSPENDS void
test_follows_recent_lanes (void)
{
  g_autofree char *path G_GNUC_UNUSED =
      store ("{\"version\": 1, \"peaks\": {\"desktop container desktop\": [-1, \"x\", null, {}]}}");
  g_autoptr (LanesForecast) forecast = lanes_forecast_open ();
  g_autoptr (LanesForecast) next = NULL;

  learn (forecast, 2, 300);
  g_assert_cmpuint (predict (forecast), ==, 0);
  learn (forecast, 15, 300);
  learn (forecast, 1, 1900);
  g_assert_cmpuint (predict (forecast), ==, 330);
  learn (forecast, 5, 1900);
  g_assert_cmpuint (predict (forecast), ==, 2048);
  learn (forecast, 20, 1);
  g_assert_cmpuint (predict (forecast), ==, 200);
  g_assert_cmpuint (
      lanes_forecast_predict (forecast, &(LanesOptions){ .kind = LANES_KIND_SHELL }, &plan), ==, 0);

  learn (forecast, 20, 500);
  lanes_forecast_flush (forecast);
  next = lanes_forecast_open ();
  g_assert_cmpuint (predict (next), ==, 550);
}

static LANES_SUSPENDS void
test_newer_file_is_left_alone (void)
{
  const char *newer = "{\"version\": 2, \"peaks\": {\"desktop container desktop\": [1, 1, 1]}}";
  g_autofree char *path = store (newer);
  g_autoptr (LanesForecast) forecast = lanes_forecast_open ();
  g_autofree char *text = NULL;

  g_assert_cmpuint (predict (forecast), ==, 0);
  learn (forecast, 3, 300);
  lanes_forecast_flush (forecast);
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, newer);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/lane/forecast/follows-recent-lanes", test_follows_recent_lanes);
  lanes_test_add ("/lane/forecast/newer-file-is-left-alone", test_newer_file_is_left_alone);
  return lanes_test_run ();
}
