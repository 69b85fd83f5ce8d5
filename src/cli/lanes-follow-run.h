/* Reports a run as it goes: as lines for a person, or with --json as one event a line. */
#pragma once

#include "lanes-invocation.h"

typedef enum
{
  LANES_FOLLOW_RUN,
  LANES_FOLLOW_DEMO, /* which cannot be continued */
} LanesFollowMode;

/* A reference to the daemon's run called @id. */
LanesBusRun *lanes_invocation_dup_run (LanesInvocation *self, const char *id, GError **error);

/* Returns when @run has ended, with the command's status set by the tasks' outcomes. If the command
 * is interrupted, this stops the run, and fails once its lanes are gone. */
LANES_SUSPENDS gboolean lanes_follow_run (LanesInvocation *invocation,
                                          LanesBusRun *run,
                                          LanesFollowMode mode,
                                          GError **error);
