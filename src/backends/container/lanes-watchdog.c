#include "config.h"

#include "lanes-watchdog.h"

#include "lanes-text.h"
#include "lanes-units.h"

#include <glib/gi18n.h>

/* About what two cores can allocate. */
#define GROWTH_PER_MILLISECOND (2 * LANES_MB)
#define MIN_INTERVAL 50
#define MAX_INTERVAL 500

/* Time for the kernel to take back a killed process's memory, so that no second one is ended. */
#define INTERVAL_AFTER_KILL 250

LanesLoad
lanes_watchdog_sum (GArray *residents)
{
  LanesLoad load = { 0 };

  for (guint i = 0; i < residents->len; i++)
    {
      const LanesResident *resident = &g_array_index (residents, LanesResident, i);

      load.held += resident->held;
      load.cached += resident->cached;
      load.threads += resident->threads;
    }
  return load;
}

const LanesResident *
lanes_watchdog_choose_largest (GArray *residents)
{
  const LanesResident *largest = NULL;

  for (guint i = 0; i < residents->len; i++)
    {
      const LanesResident *resident = &g_array_index (residents, LanesResident, i);

      if (largest == NULL || resident->held > largest->held)
        largest = resident;
    }
  return largest;
}

static int
compare_age (gconstpointer a, gconstpointer b)
{
  const LanesResident *first = a;
  const LanesResident *second = b;

  return (first->started > second->started) - (first->started < second->started);
}

GArray *
lanes_watchdog_choose_newest (GArray *residents, guint max_threads)
{
  g_autoptr (GArray) by_age = g_array_copy (residents);
  GArray *pids = g_array_new (FALSE, FALSE, sizeof (int));
  guint threads = 0;

  g_array_sort (by_age, compare_age);
  for (guint i = 0; i < by_age->len; i++)
    {
      const LanesResident *resident = &g_array_index (by_age, LanesResident, i);

      threads += resident->threads;
      if (threads > max_threads / 2)
        g_array_append_val (pids, resident->pid);
    }
  return pids;
}

static char *
end_newest (const LanesCensus *census, GArray *residents)
{
  g_autoptr (GArray) pids = lanes_watchdog_choose_newest (residents, LANES_MAX_THREADS);

  for (guint i = 0; i < pids->len; i++)
    lanes_census_signal (census, g_array_index (pids, int, i), SIGKILL);
  return g_strdup_printf (
      _ ("The lane passed its cap of %u processes and threads, so the newest were ended."),
      LANES_MAX_THREADS);
}

static char *
end_largest (const LanesCensus *census, GArray *residents, guint64 memory_limit)
{
  const LanesResident *largest = lanes_watchdog_choose_largest (residents);
  g_autofree char *limit = lanes_size_format (memory_limit);
  g_autofree char *name = NULL;

  if (largest == NULL)
    return NULL;
  lanes_census_signal (census, largest->pid, SIGKILL);
  name = lanes_text_line (largest->name, sizeof largest->name);
  return g_strdup_printf (_ ("The lane passed its memory cap of %s, so “%s” was ended. Give a new "
                             "lane more with --memory."),
                          limit, name);
}

char *
lanes_watchdog_patrol (const LanesCensus *census, guint64 memory_limit, guint *next_milliseconds)
{
  g_autoptr (GArray) residents = lanes_census_take (census, LANES_WEIGH_QUICKLY);
  guint64 files = lanes_census_weigh_files (census);
  LanesLoad load = lanes_watchdog_sum (residents);

  *next_milliseconds = INTERVAL_AFTER_KILL;
  if (load.threads > LANES_MAX_THREADS)
    return end_newest (census, residents);

  if (load.held + files > memory_limit)
    {
      g_array_unref (residents);
      residents = lanes_census_take (census, LANES_WEIGH_EXACTLY);
      load = lanes_watchdog_sum (residents);
    }
  if (load.held + files > memory_limit)
    return end_largest (census, residents, memory_limit);

  *next_milliseconds = CLAMP ((memory_limit - load.held - files) / GROWTH_PER_MILLISECOND,
                              MIN_INTERVAL, MAX_INTERVAL);
  return NULL;
}
