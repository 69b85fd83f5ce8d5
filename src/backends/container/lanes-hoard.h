/* What a container holds that no count of its processes' pages shows: memfds, System V segments,
 * file systems in memory, and files that it has deleted but not closed. It blocks. */
#pragma once

#include "lanes-census.h"

typedef struct
{
  guint64 memory;   /* all its shared memory and files in memory, mapped or not, each page once */
  guint64 segments; /* the part of that in System V segments */
  guint64 deleted;  /* on disk */
} LanesHoard;

/* Also sets "kept" and "writing" of each of @residents. They must have been weighed for "memory" to
 * be right, and it is then as exact as @weighing. */
LanesHoard
lanes_hoard_survey (const LanesCensus *census, GArray *residents, LanesWeighing weighing);

/* Removes the segments that no process has attached, which ending a process would never free. */
void lanes_hoard_drop_segments (const LanesCensus *census, GArray *residents);
