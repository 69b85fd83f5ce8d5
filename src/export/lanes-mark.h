/* Where an action pointed, or what an approval was about, as a shape to draw on its frame. */
#pragma once

#include "lanes-json.h"

#define LANES_MARK_MAX_POINTS 200
#define LANES_MARK_RING_RADIUS 18

/* A line through its points. One with a ring starts inside that, and ends in an arrow head. */
typedef struct
{
  struct
  {
    int x;
    int y;
  } points[LANES_MARK_MAX_POINTS + 3];
  guint n_points; /* 0: there is no mark */
  gboolean has_ring;
} LanesMark;

/* The mark of @event, for a picture of its screen that is @width pixels wide. */
LanesMark lanes_mark_of_event (JsonObject *event, int width);
