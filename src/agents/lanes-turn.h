/* Runs the calls of one reply in a task's lane, and writes their results into it.
 *
 * Calls run in order and at most once. After one that fails, none does.
 */
#pragma once

#include "lanes-task.h"

typedef struct
{
  LanesTask *task;
  guint takeovers; /* the lane's count at the model's last look */
  int max_width;   /* of screenshots; 0 in a lane without a screen */
  gboolean denied; /* set once the gate or the person has refused a call */
} LanesTurn;

/* A PNG of the whole screen. */
LANES_SUSPENDS GBytes *lanes_turn_look (LanesTurn *self, GError **error);

/* Fails only if the task cannot go on: it was stopped, or the person said no to a safety check. */
LANES_SUSPENDS gboolean lanes_turn_run (LanesTurn *self, LanesReply *reply, GError **error);
