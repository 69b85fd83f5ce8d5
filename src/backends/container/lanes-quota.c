#include "config.h"

#include "lanes-quota.h"

#include "lanes-deadline.h"
#include "lanes-hoard.h"
#include "lanes-subtree.h"
#include "lanes-units.h"

#include <glib/gi18n.h>
#include <sys/statvfs.h>

#define WRITTEN_PER_MILLISECOND LANES_MB
#define MIN_INTERVAL_MS 200
#define MAX_INTERVAL_MS 2000
#define ROUTINE_MS 60000

/* Less than this is a browser keeping house, and no reason to act. */
#define MIN_GROWTH (16 * LANES_MB)

typedef struct
{
  const LanesCensus *census;
  const char *layer;
  guint64 bytes;
  LanesResident writer; /* with a pid of 0 if there is none */
} Usage;

static void
weigh_layer (gpointer data)
{
  Usage *usage = data;

  usage->bytes = lanes_subtree_weigh (usage->layer);
}

static gboolean
measure_in_thread (gpointer data, GError **error)
{
  Usage *usage = data;
  g_autoptr (GArray) residents = NULL;
  const LanesResident *writer;

  lanes_census_call_as_root (usage->census, weigh_layer, usage);
  residents = lanes_census_take (usage->census);
  usage->bytes += lanes_hoard_survey (usage->census, residents, LANES_WEIGH_QUICKLY).deleted;
  writer = lanes_culprit_for_disk (residents);
  usage->writer = writer != NULL && writer->writing >= MIN_GROWTH ? *writer : (LanesResident){ 0 };
  return TRUE;
}

guint64
lanes_quota_measure (LanesWard *ward, const char *layer)
{
  Usage usage = { lanes_ward_get_census (ward), layer };

  lanes_await_thread (measure_in_thread, &usage, NULL);
  return usage.bytes;
}

static guint64
read_free_space (const char *path)
{
  struct statvfs space;

  return statvfs (path, &space) == 0 ? (guint64) space.f_bfree * space.f_frsize : 0;
}

/* Until the whole file system has lost @margin of its room, the container cannot have grown by it.
 */
static LANES_SUSPENDS gboolean
wait_for_growth (const char *layer, guint64 free_space, guint64 margin, GCancellable *cancellable)
{
  gint64 interval =
      (gint64) CLAMP (margin / WRITTEN_PER_MILLISECOND, MIN_INTERVAL_MS, MAX_INTERVAL_MS);
  guint64 lost = 0;

  for (gint64 waited = 0; lost < margin && waited < ROUTINE_MS; waited += interval)
    {
      guint64 before = free_space;

      if (!lanes_sleep (interval, cancellable, NULL))
        return FALSE;
      free_space = read_free_space (layer);
      lost += before - MIN (before, free_space);
    }
  return TRUE;
}

static void
act (LanesWard *ward, const Usage *usage, guint64 cap, gboolean was_warned)
{
  g_autofree char *size = lanes_size_format (cap);
  g_autofree char *name = usage->writer.pid != 0 ? lanes_ward_end (ward, &usage->writer) : NULL;

  if (was_warned)
    lanes_ward_tell (ward, LANES_BREACH_DISK,
                     _ ("The lane kept writing past its disk cap of %s, so it was paused. Once it "
                        "is resumed, files must be deleted."),
                     size);
  else if (name != NULL)
    lanes_ward_tell (ward, LANES_BREACH_OTHER,
                     _ ("The lane passed its disk cap of %s, so “%s” was ended. Delete files "
                        "before writing more."),
                     size, name);
  else
    lanes_ward_tell (ward, LANES_BREACH_OTHER,
                     _ ("The lane passed its disk cap of %s. Delete files before writing more."),
                     size);
}

void
lanes_quota_enforce (LanesWard *ward, const char *layer, guint64 cap, GCancellable *cancellable)
{
  Usage usage = { lanes_ward_get_census (ward), layer };
  guint64 line = cap;
  guint64 free_space;

  do
    {
      free_space = read_free_space (layer);
      lanes_await_thread (measure_in_thread, &usage, NULL);
      if (usage.bytes <= cap)
        line = cap;
      else if (usage.bytes > line)
        {
          act (ward, &usage, cap, line > cap);

          /* What was on its way meanwhile is not held against it a second time. */
          lanes_sleep (MIN_INTERVAL_MS, cancellable, NULL);
          lanes_await_thread (measure_in_thread, &usage, NULL);
          line = usage.bytes > cap ? usage.bytes + MIN_GROWTH : cap;
        }
    }
  while (wait_for_growth (layer, free_space, MAX (line - usage.bytes, LANES_MB), cancellable));
}
