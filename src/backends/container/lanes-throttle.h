/* Holds a container to its share of the CPU without a cgroup, by stopping it now and then. */
#pragma once

#include "lanes-census.h"

typedef struct
{
  guint cpus;
  gint64 debt_ms;      /* CPU time beyond its share; below 0, what it has saved up */
  guint64 defiance_ms; /* CPU time that it took while it was stopped */
  GArray *stopped;     /* pids; NULL while it may run */
} LanesThrottle;

/* The debt after the container has used @cpu_ms in @elapsed_ms. */
gint64 lanes_throttle_predict (const LanesThrottle *self, guint64 cpu_ms, gint64 elapsed_ms);

/* Whether it is busy enough to need frequent looks. */
gboolean lanes_throttle_is_near (const LanesThrottle *self);

/* Takes that on, and stops or continues @residents. Returns one of them that keeps waking itself,
 * or NULL. */
const LanesResident *lanes_throttle_apply (LanesThrottle *self,
                                           const LanesCensus *census,
                                           GArray *residents,
                                           guint64 cpu_ms,
                                           gint64 elapsed_ms);

void lanes_throttle_release (LanesThrottle *self, const LanesCensus *census);

/* Continues a container that an earlier daemon had stopped in this way, but not a paused one. */
void lanes_throttle_recover (const LanesCensus *census);
