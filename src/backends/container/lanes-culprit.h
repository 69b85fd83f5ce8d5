/* Whom the watchdog blames: pure functions of what it has seen. */
#pragma once

#include "lanes-census.h"

/* A container, as far as the budget goes. */
typedef struct
{
  guint64 used;
  guint64 reserved;
  guint64 recent; /* what it has used for a while */
} LanesStanding;

/* The container to cut back when all together are over the budget, or -1. It is one that is past
 * its reservation, and rather one that is growing than one that has settled there. */
int lanes_culprit_for_total (const LanesStanding *standings, guint n_standings);

/* The process to end for memory, or NULL if there is none. */
const LanesResident *lanes_culprit_for_memory (GArray *residents);

/* The one that writes the largest file, or NULL. */
const LanesResident *lanes_culprit_for_disk (GArray *residents);

/* The busiest of those that run although they were stopped, or NULL. */
const LanesResident *lanes_culprit_for_cpu (GArray *residents);

/* The pids to end for their number: the newest, until half of @max_threads is left. */
GArray *lanes_culprits_for_threads (GArray *residents, guint max_threads);
