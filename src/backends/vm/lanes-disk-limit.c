#include "config.h"

#include "lanes-disk-limit.h"

#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-units.h"

#include <glib/gi18n.h>

#define RECORD "disk-limit.json"
#define RECORD_VERSION 1

/* An overlay grows in steps of 64 KB, and also holds the file system's own records. */
#define SLACK(limit) ((limit) / 4 + 128 * LANES_MB)

gboolean
lanes_disk_limit_store (const char *folder, guint64 limit, GError **error)
{
  g_autofree char *path = g_build_filename (folder, RECORD, NULL);
  g_autofree char *text =
      g_strdup_printf ("{\"version\":%d,\"bytes\":%" G_GUINT64_FORMAT "}\n", RECORD_VERSION, limit);

  return limit == 0 || g_file_set_contents (path, text, -1, error);
}

gboolean
lanes_disk_limit_load (const char *folder, guint64 *limit, GError **error)
{
  g_autofree char *path = g_build_filename (folder, RECORD, NULL);
  g_autoptr (JsonObject) record = NULL;
  g_autofree char *text = NULL;

  *limit = 0;
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (g_file_get_contents (path, &text, NULL, NULL))
    record = lanes_json_parse_object (text, -1, NULL);
  if (lanes_json_get_int (record, "version", 0) != RECORD_VERSION ||
      lanes_json_get_int (record, "bytes", 0) <= 0)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("“%s” is damaged, or from a newer version of Lanes."), path);
  *limit = lanes_json_get_int (record, "bytes", 0);
  return TRUE;
}

LanesFill
lanes_disk_limit_judge (guint64 limit, guint64 used, gboolean has_guest)
{
  if (limit == 0 || used < limit - limit / 10)
    return LANES_FILL_ROOMY;
  return used > limit + (has_guest ? SLACK (limit) : 0) ? LANES_FILL_OVERRUN : LANES_FILL_FULL;
}

char *
lanes_disk_limit_describe (guint64 limit, LanesFill fill)
{
  g_autofree char *size = lanes_size_format (limit);

  if (fill == LANES_FILL_FULL)
    return g_strdup_printf (_ ("The lane’s disk of %s is full, or nearly. Delete files in it, or "
                               "start a lane with a larger --disk."),
                            size);
  return g_strdup_printf (_ ("The lane wrote more than its disk of %s holds, so it stands still. "
                             "Fork it with a larger --disk, or remove it."),
                          size);
}
