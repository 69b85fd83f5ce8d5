/* Counting, weighing and signalling a container's processes from the host, without a cgroup.
 *
 * It reads the container's own /proc, which lists exactly its processes; pids are the container's.
 * Every function blocks, and may be called from any thread.
 */
#pragma once

#include <gio/gio.h>

typedef struct _LanesCensus LanesCensus;

typedef struct
{
  int pid;
  char name[16]; /* as hostile as the process */
  gboolean stopped;
  guint threads;
  guint64 started; /* in clock ticks since boot */
  guint64 held;    /* memory that the kernel cannot drop */
  guint64 cached;  /* mapped files; counted only with LANES_WEIGH_EXACTLY */
} LanesResident;

typedef enum
{
  LANES_WEIGH_QUICKLY, /* too high: a shared page counts for each process that maps it */
  LANES_WEIGH_EXACTLY, /* about 10 ms for each GB */
} LanesWeighing;

/* @pid is the container's first process, as the host numbers it. */
LanesCensus *lanes_census_new (GPid pid, GError **error);
void lanes_census_free (LanesCensus *self);

/* An array of LanesResident, by rising pid. */
GArray *lanes_census_take (const LanesCensus *self, LanesWeighing weighing);

/* The size of the files that the container keeps in memory. */
guint64 lanes_census_weigh_files (const LanesCensus *self);

void lanes_census_signal (const LanesCensus *self, int pid, int signal_number);

/* Stops every process, including those that are being forked meanwhile. */
void lanes_census_stop_all (const LanesCensus *self);
void lanes_census_continue_all (const LanesCensus *self);
