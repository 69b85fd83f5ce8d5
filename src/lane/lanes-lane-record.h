/* What the next daemon needs to adopt a lane, kept on disk for as long as the lane is not over.
 *
 * A lane of the fleet writes its record by itself, soon after each change.
 */
#pragma once

#include "lanes-lane.h"

/* Who ends the lane. */
typedef enum
{
  LANES_KEEPER_PERSON,
  LANES_KEEPER_CLIENT, /* it goes a while after its MCP client */
  LANES_KEEPER_TASK,   /* it goes with a task, which another daemon can take up */
  LANES_KEEPER_DAEMON, /* it is of no use without this daemon */
} LanesKeeper;

GType lanes_keeper_get_type (void);

/* What the layers above a lane have recorded with it. */
typedef struct
{
  LanesKeeper keeper;
  char *run;                /* the id of its task's run, or NULL */
  gboolean run_is_attached; /* to a command, which alone continues it */
  guint port;               /* of the agent door, if someone was told it; otherwise 0 */
} LanesTies;

/* The lane owns them. Commit after changing one. */
LanesTies *lanes_lane_get_ties (LanesLane *self);

/* Returns once the record is up to date: call it before acknowledging what must outlast a crash. If
 * the record cannot be written it is marked as stale, and the next daemon pauses the lane. */
LANES_SUSPENDS void lanes_lane_commit (LanesLane *self);
