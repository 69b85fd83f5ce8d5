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
  gboolean dead; /* and its memory is back */
  guint threads;
  guint64 started; /* in clock ticks since boot */
  guint64 cpu_ms;  /* with that of the children that it has waited for */
  guint64 mapped;  /* all its pages, whoever else has them */

  /* From lanes_census_weigh(). */
  guint64 held;   /* its own memory, which the kernel cannot drop */
  guint64 shared; /* the shared memory that it maps */
  guint64 cached; /* mapped files; counted only with LANES_WEIGH_EXACTLY */

  /* From lanes_hoard_survey(). */
  guint64 kept;    /* the files in memory that it keeps alive */
  guint64 writing; /* the largest file on disk that it is writing */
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
GArray *lanes_census_take (const LanesCensus *self);
void lanes_census_weigh (const LanesCensus *self, GArray *residents, LanesWeighing weighing);

/* The size of the files in the memory-backed folders that the container was given. */
guint64 lanes_census_weigh_files (const LanesCensus *self);

/* Opens @name in the /proc folder of @pid. */
int lanes_census_open (const LanesCensus *self, int pid, const char *name, int flags);

/* Calls @func as the root of the container's user namespace, who may read what the container's user
 * has closed to others. Only from a worker thread. @func may enter further namespaces. */
void
lanes_census_call_as_root (const LanesCensus *self, void (*func) (gpointer data), gpointer data);

void lanes_census_signal (const LanesCensus *self, int pid, int signal_number);

/* Stops every process, including those that are being forked meanwhile. */
void lanes_census_stop_all (const LanesCensus *self);
void lanes_census_continue_all (const LanesCensus *self);
