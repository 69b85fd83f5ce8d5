/* Keeps a container within its caps where the kernel will not, by ending processes. */
#pragma once

#include "lanes-census.h"

#define LANES_MAX_THREADS 2048

typedef struct
{
  guint64 held;
  guint64 cached;
  guint threads;
} LanesLoad;

LanesLoad lanes_watchdog_sum (GArray *residents);

/* The process to end for memory, or NULL if there is none. */
const LanesResident *lanes_watchdog_choose_largest (GArray *residents);

/* The pids to end for their number: the newest, until half of @max_threads is left. */
GArray *lanes_watchdog_choose_newest (GArray *residents, guint max_threads);

/* Looks once and acts. Blocks. Returns what to tell the person if it ended anything, and the
 * time in which the container could next be past its cap. */
char *
lanes_watchdog_patrol (const LanesCensus *census, guint64 memory_limit, guint *next_milliseconds);
