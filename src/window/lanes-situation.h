/* Where a lane stands, and how to say so. Its texts are the daemon's, and not yet fit to show. */
#pragma once

#include "lanes-model.h"
#include "lanes-need.h"

/* The one thing that matters most about a lane at a glance. */
typedef enum
{
  LANES_STANDING_QUEUED,
  LANES_STANDING_STARTING,
  LANES_STANDING_WORKING,
  LANES_STANDING_NEEDS_APPROVAL,
  LANES_STANDING_NEEDS_HELP,
  LANES_STANDING_STUCK,
  LANES_STANDING_PAUSED,
  LANES_STANDING_PARKED,
  LANES_STANDING_DISCONNECTED,
  LANES_STANDING_TAKEN_OVER,
  LANES_STANDING_FINISHED,
  LANES_STANDING_FAILED,
} LanesStanding;

typedef struct
{
  LanesBusLane *lane;
  LanesBusAgent *agent; /* NULL unless the lane belongs to a run */
  LanesNeed *need;      /* the oldest of its open questions, or NULL */

  /* From those three, by lanes_situation_update(). */
  LanesPhase phase;
  LanesControl control;
  LanesTaskState outcome; /* "running" without an agent */
  LanesStanding standing;
} LanesSituation;

void lanes_situation_update (LanesSituation *self);

gboolean lanes_situation_is_over (const LanesSituation *self);
gboolean lanes_situation_has_failed (const LanesSituation *self);

/* The standing as a CSS id, as an icon's name, and in a word or two. */
const char *lanes_situation_get_style (const LanesSituation *self);
const char *lanes_situation_get_icon (const LanesSituation *self);
const char *lanes_situation_get_status (const LanesSituation *self);

/* What the lane does or wants. */
const char *lanes_situation_get_line (const LanesSituation *self);

/* What to show in place of a picture. */
const char *lanes_situation_get_explanation (const LanesSituation *self);

const char *lanes_situation_get_driver (const LanesSituation *self);

/* Why it failed or is stuck, or NULL. */
const char *lanes_situation_get_trouble (const LanesSituation *self);
