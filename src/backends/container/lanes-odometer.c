#include "config.h"

#include "lanes-odometer.h"

#include "lanes-counters.h"
#include "lanes-units.h"

#include <fcntl.h>
#include <unistd.h>

/* For a kernel that does not count its allocations. */
#define ASSUMED_PER_MILLISECOND (4 * LANES_MB)

static const char *const zones[] = { "pgalloc_dma", "pgalloc_dma32", "pgalloc_normal",
                                     "pgalloc_movable" };

/* The first line of /proc/stat has the ticks of each kind of work, and two kinds of idleness. */
static guint64
read_busy_ms (void)
{
  static const gboolean is_work[] = { TRUE, TRUE, TRUE, FALSE, FALSE, TRUE, TRUE, TRUE };
  LanesCounters file;
  guint64 ticks = 0;
  char *field;

  lanes_counters_read (&file, AT_FDCWD, "/proc/stat");
  field = (char *) lanes_counters_find (&file, "cpu");
  for (gsize i = 0; i < G_N_ELEMENTS (is_work); i++)
    ticks += g_ascii_strtoull (field, &field, 10) * is_work[i];
  return ticks * 1000 / sysconf (_SC_CLK_TCK);
}

static guint
count_threads (void)
{
  LanesCounters file;
  const char *slash;

  lanes_counters_read (&file, AT_FDCWD, "/proc/loadavg");
  slash = strchr (file.text, '/');
  return slash != NULL ? g_ascii_strtoull (slash + 1, NULL, 10) : 0;
}

LanesOdometer
lanes_odometer_read (void)
{
  LanesOdometer self = { g_get_monotonic_time () / 1000, .busy_ms = read_busy_ms (),
                         .threads = count_threads () };
  LanesCounters file;

  lanes_counters_read (&file, AT_FDCWD, "/proc/vmstat");
  for (gsize i = 0; i < G_N_ELEMENTS (zones); i++)
    self.allocated += lanes_counters_get (&file, zones[i]) * getpagesize ();
  if (self.allocated == 0)
    self.allocated = self.time_ms * ASSUMED_PER_MILLISECOND;
  self.kills = lanes_counters_get (&file, "oom_kill");

  self.available = lanes_counters_read (&file, AT_FDCWD, "/proc/meminfo")
                       ? lanes_counters_get (&file, "MemAvailable:")
                       : G_MAXINT64;
  return self;
}
