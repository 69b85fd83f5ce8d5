/* Keeps up with what one container costs the host, at little cost of its own: it weighs again only
 * as thoroughly as the container has changed. It blocks, and is for one thread at a time. */
#pragma once

#include "lanes-cgroup.h"
#include "lanes-hoard.h"

/* What a cheap look shows of whether anything has happened. */
typedef struct
{
  gint64 time_ms;
  guint64 cpu_ms;
  guint64 mapped;
  guint processes;
  guint threads;
} LanesPulse;

typedef struct
{
  const LanesCensus *census;
  const LanesCgroup *cgroup; /* or NULL */
  const char *name;          /* podman's */

  /* As of the last reading. */
  GArray *residents;
  LanesPulse pulse;
  LanesHoard hoard;
  guint64 held;    /* what the kernel cannot drop, and the cap is about */
  guint64 at_most; /* the same, without any estimate */
  guint64 cached;  /* its share of the files that it maps */
  guint64 helpers; /* conmon, and podman's relays */

  /*< private >*/
  LanesPulse at_weighing;
  LanesPulse at_exact_weighing;
  gboolean is_fresh;     /* a quick weighing was the last thing done */
  guint64 counted_twice; /* by a quick weighing */
  GArray *helper_pids;
  gint64 seeks_helpers_until_ms;
  guint n_containers;
} LanesGauge;

void lanes_gauge_clear (LanesGauge *self);

/* A quick reading, for the watchdog. */
void lanes_gauge_read (LanesGauge *self);

/* After that: the exact figures, and those of each resident. */
void lanes_gauge_weigh_exactly (LanesGauge *self);

/* The same if they may be out of date. The share of a file depends on @n_containers. */
void lanes_gauge_refine (LanesGauge *self, guint n_containers);

/* Podman is about to start another process for the container. */
void lanes_gauge_expect_helpers (LanesGauge *self);

guint64 lanes_gauge_get_total (const LanesGauge *self);
