/* One lane as admission knows it: it turns the lane into a claim, and does what is decided. */
#pragma once

#include "lanes-budget.h"
#include "lanes-forecast.h"
#include "lanes-lane.h"
#include "lanes-place.h"

typedef struct
{
  LanesLane *lane;
  GPtrArray *places;
  GArray *bids;   /* one for each place */
  gint64 ticket;  /* the lowest is first in line; 0 while it is not queued, and less once the person
                     has moved it up */
  guint64 passed; /* by how much, since it got that */
  guint64 promised; /* the budget under which it started */
  guint64 peak;     /* until it has been learned from */
  gint64 no_parking_until;

  /* What it was last seen with. */
  LanesClaimState state;
  guint64 used;
} LanesSeat;

LanesSeat *lanes_seat_new (LanesLane *lane, GPtrArray *places);
void lanes_seat_free (LanesSeat *self);

/* Catches up with the lane. Returns whether that matters to the budget. */
gboolean lanes_seat_follow (LanesSeat *self);

/* If the lane has just ended in a way that is worth learning from, teaches @forecast. */
gboolean lanes_seat_teach (LanesSeat *self, LanesForecast *forecast);

/* Brings the reservation of a lane that has yet to start up to date. */
void lanes_seat_reprice (LanesSeat *self, LanesForecast *forecast, guint64 budget);

/* Of a lane that has one place left. */
void lanes_seat_reserve (LanesSeat *self, guint64 bytes);

LanesClaim lanes_seat_make_claim (const LanesSeat *self);
void lanes_seat_obey (LanesSeat *self, const LanesClaim *claim, const LanesAccount *accounts);

/* Gives @place's plan the reservation that @forecast has learned for it, if any. */
void lanes_place_reprice (LanesPlace *place,
                          const LanesOptions *options,
                          LanesForecast *forecast,
                          guint64 budget);
