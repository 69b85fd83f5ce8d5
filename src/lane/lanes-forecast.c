#include "config.h"

#include "lanes-forecast.h"

#include "lanes-condition.h"
#include "lanes-json.h"
#include "lanes-paths.h"
#include "lanes-replace.h"
#include "lanes-units.h"

#define FORMAT_VERSION 1
#define MIN_PEAKS 3
#define MAX_PEAKS 20
#define MAX_SORTS 256
#define MAX_PEAK (1024 * LANES_GB)
#define PERCENTILE 90
#define MARGIN_PERCENT 10

/* Lanes that did next to nothing must not leave the next one without room to work. */
static const guint64 floors[] = {
  [LANES_KIND_DESKTOP] = 200 * LANES_MB,
  [LANES_KIND_BROWSER] = 200 * LANES_MB,
  [LANES_KIND_SHELL] = 64 * LANES_MB,
};

struct _LanesForecast
{
  GObject parent_instance;
  GFile *file;       /* NULL if it must be left alone */
  JsonObject *peaks; /* for each sort of lane an array; in both, the latest comes last */
  gboolean is_dirty;
  LanesLock saving;
};

G_DEFINE_FINAL_TYPE (LanesForecast, lanes_forecast, G_TYPE_OBJECT)

static void
lanes_forecast_finalize (GObject *object)
{
  LanesForecast *self = LANES_FORECAST (object);

  g_clear_object (&self->file);
  json_object_unref (self->peaks);
  G_OBJECT_CLASS (lanes_forecast_parent_class)->finalize (object);
}

static void
lanes_forecast_class_init (LanesForecastClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_forecast_finalize;
}

static void
lanes_forecast_init (LanesForecast *self)
{
}

LanesForecast *
lanes_forecast_open (void)
{
  LanesForecast *self = g_object_new (LANES_TYPE_FORECAST, NULL);
  g_autofree char *path = lanes_path (LANES_FOLDER_STATE, "reservations.json");
  g_autoptr (JsonObject) stored = NULL;
  g_autofree char *text = NULL;
  JsonObject *peaks;
  gsize length;

  self->file = g_file_new_for_path (path);
  g_file_load_contents_async (self->file, NULL, LANES_AWAIT);
  if (g_file_load_contents_finish (self->file, lanes_await (), &text, &length, NULL, NULL))
    stored = lanes_json_parse_object (text, (gssize) length, NULL);
  if (lanes_json_get_int (stored, "version", 0) > FORMAT_VERSION)
    {
      g_message ("A newer Lanes wrote %s, so it is not used", path);
      g_clear_object (&self->file);
    }

  peaks = self->file != NULL ? lanes_json_get_object (stored, "peaks") : NULL;
  self->peaks = peaks != NULL ? json_object_ref (peaks) : json_object_new ();
  return self;
}

void
lanes_forecast_flush (LanesForecast *self)
{
  g_autoptr (LanesLock) lock G_GNUC_UNUSED = lanes_lock_acquire (&self->saving, NULL, NULL);
  g_autoptr (JsonObject) stored = json_object_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  if (!self->is_dirty || self->file == NULL)
    return;
  self->is_dirty = FALSE;
  json_object_set_int_member (stored, "version", FORMAT_VERSION);
  json_object_set_object_member (stored, "peaks", json_object_ref (self->peaks));
  text = lanes_json_print_object (stored);
  if (!lanes_await_replace_file (g_file_peek_path (self->file), text, 0600, &error))
    g_message ("Could not save what lanes use: %s", error->message);
}

static char *
name_sort (const LanesOptions *options, const LanesPlan *plan)
{
  return g_strjoin (" ", plan->image, lanes_enum_to_nick (LANES_TYPE_TIER, (int) options->tier),
                    lanes_enum_to_nick (LANES_TYPE_KIND, (int) options->kind), NULL);
}

/* Of guint64, at most @count, without anything that cannot be a peak. */
static GArray *
dup_latest (LanesForecast *self, const char *sort, guint count)
{
  JsonArray *stored = lanes_json_get_array (self->peaks, sort);
  guint length = lanes_json_count (stored);
  GArray *peaks = g_array_new (FALSE, FALSE, sizeof (guint64));

  for (guint i = length - MIN (length, count); i < length; i++)
    {
      JsonNode *node = json_array_get_element (stored, i);
      guint64 peak = json_node_get_value_type (node) == G_TYPE_INT64 ? json_node_get_int (node) : 0;

      if (peak > 0 && peak <= MAX_PEAK)
        g_array_append_val (peaks, peak);
    }
  return peaks;
}

void
lanes_forecast_learn (LanesForecast *self,
                      const LanesOptions *options,
                      const LanesPlan *plan,
                      guint64 peak)
{
  g_autofree char *sort = name_sort (options, plan);
  g_autoptr (GArray) peaks = dup_latest (self, sort, MAX_PEAKS - 1);
  g_autoptr (GList) sorts = NULL;
  JsonArray *stored;

  json_object_remove_member (self->peaks, sort);
  sorts = json_object_get_members (self->peaks);
  if (json_object_get_size (self->peaks) >= MAX_SORTS)
    json_object_remove_member (self->peaks, sorts->data);

  stored = lanes_json_add_array (self->peaks, sort);
  g_array_append_val (peaks, peak);
  for (guint i = 0; i < peaks->len; i++)
    json_array_add_int_element (stored, (gint64) g_array_index (peaks, guint64, i));

  if (!self->is_dirty)
    lanes_fiber_spawn_for (self, lanes_forecast_flush);
  self->is_dirty = TRUE;
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  return (*(const guint64 *) a > *(const guint64 *) b) -
         (*(const guint64 *) a < *(const guint64 *) b);
}

guint64
lanes_forecast_predict (LanesForecast *self, const LanesOptions *options, const LanesPlan *plan)
{
  g_autofree char *sort = name_sort (options, plan);
  g_autoptr (GArray) peaks = dup_latest (self, sort, MAX_PEAKS);
  guint64 usual;

  if (peaks->len < MIN_PEAKS)
    return 0;
  g_array_sort (peaks, compare_sizes);
  usual = g_array_index (peaks, guint64, (peaks->len * PERCENTILE - 1) / 100);
  usual = (usual * (100 + MARGIN_PERCENT) / 100 + LANES_MB - 1) / LANES_MB * LANES_MB;
  return MIN (MAX (usual, floors[options->kind]), plan->memory_limit);
}
