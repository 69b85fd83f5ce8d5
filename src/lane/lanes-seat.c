#include "config.h"

#include "lanes-seat.h"

#include <glib/gi18n.h>

#include "lanes-lane-private.h"
#include "lanes-units.h"

/* After an attempt, so that a lane that cannot be parked is not tried without end. */
#define PARKING_PAUSE (LANES_IDLE_SECONDS * G_TIME_SPAN_SECOND)

LanesSeat *
lanes_seat_new (LanesLane *lane, GPtrArray *places)
{
  LanesSeat *self = g_new0 (LanesSeat, 1);

  self->lane = g_object_ref (lane);
  self->places = g_ptr_array_ref (places);
  self->bids = g_array_new (FALSE, FALSE, sizeof (LanesBid));

  /* Nobody knows any more under which budget an earlier daemon started it. */
  self->promised = LANES_NO_BUDGET;
  return self;
}

void
lanes_seat_free (LanesSeat *self)
{
  g_object_unref (self->lane);
  g_ptr_array_unref (self->places);
  g_array_unref (self->bids);
  g_free (self);
}

static LanesClaimState
find_state (LanesLane *lane)
{
  if (lane->status.state.phase == LANES_PHASE_QUEUED)
    return LANES_CLAIM_QUEUED;
  if (!lane->holds_memory)
    return LANES_CLAIM_NONE;
  return lanes_lane_is_over (lane) || lane->parking_wish != LANES_PARKING_NONE ? LANES_CLAIM_LEAVING
                                                                               : LANES_CLAIM_HELD;
}

void
lanes_seat_reserve (LanesSeat *self, guint64 bytes)
{
  g_array_index (self->bids, LanesBid, 0).reserved = bytes;
  self->lane->parts.plan->memory_expected = bytes;
  self->lane->status.memory_reserved = bytes;
}

/* A parked group's VM wakes as large as it was. Once it runs, it is measured. */
static void
price_unit (LanesSeat *self)
{
  const LanesPlace *place = self->places->pdata[0];
  LanesBid *bid = &g_array_index (self->bids, LanesBid, 0);
  guint64 size = self->lane->status.parking != LANES_PARKING_NONE ? self->lane->group_bytes : 0;

  bid->unit_reserved = MAX (place->unit_expected, size - MIN (size, bid->reserved));
}

gboolean
lanes_seat_follow (LanesSeat *self)
{
  const LanesLaneStatus *status = &self->lane->status;
  LanesClaimState state = find_state (self->lane);
  gboolean matters = state != self->state || status->memory_used != self->used;

  /* It will wake as large as it was. */
  if (state == LANES_CLAIM_NONE && status->parking == LANES_PARKING_SAVED &&
      self->used > status->memory_reserved && g_array_index (self->bids, LanesBid, 0).unit == 0)
    lanes_seat_reserve (self, MIN (self->used, self->lane->parts.plan->memory_limit));
  price_unit (self);

  self->state = state;
  self->used = status->memory_used;
  self->peak = MAX (self->peak, self->used);
  return matters;
}

/* Whoever names a size knows better, and other hosts and shared VMs have costs of their own. */
static gboolean
is_ordinary (const LanesPlace *place, const LanesOptions *options)
{
  return options->memory == 0 && place->host == NULL && place->unit == NULL;
}

gboolean
lanes_seat_teach (LanesSeat *self, LanesForecast *forecast)
{
  LanesLane *lane = self->lane;
  guint64 peak = self->peak;

  if (self->state != LANES_CLAIM_NONE || lane->status.state.phase != LANES_PHASE_ENDED)
    return FALSE;
  self->peak = 0;
  if (peak == 0 || lane->status.memory_offered != 0 ||
      !is_ordinary (self->places->pdata[0], lane->parts.options))
    return FALSE;
  lanes_forecast_learn (forecast, lane->parts.options, lane->parts.plan, peak);
  return TRUE;
}

/* No forecast may keep a sort of lane from ever running, and so from ever being learned anew. */
void
lanes_place_reprice (LanesPlace *place,
                     const LanesOptions *options,
                     LanesForecast *forecast,
                     guint64 budget)
{
  guint64 learned =
      is_ordinary (place, options) ? lanes_forecast_predict (forecast, options, place->plan) : 0;

  if (learned != 0 && (learned <= budget || learned < place->plan->memory_expected))
    place->plan->memory_expected = learned;
}

void
lanes_seat_reprice (LanesSeat *self, LanesForecast *forecast, guint64 budget)
{
  LanesPlace *best = self->places->pdata[0];

  if (self->state != LANES_CLAIM_QUEUED || self->lane->is_tended)
    return;
  lanes_place_reprice (best, self->lane->parts.options, forecast, budget);
  lanes_seat_reserve (self, best->plan->memory_expected);
}

LanesClaim
lanes_seat_make_claim (const LanesSeat *self)
{
  LanesLane *lane = self->lane;
  LanesClaim claim = { self->state,
                       (const LanesBid *) self->bids->data,
                       self->bids->len,
                       self->used,
                       .cap = lane->parts.plan->memory_limit,
                       .promised = self->promised,
                       .passed = self->passed,
                       .is_urgent = self->ticket < 0 };
  gint64 now = g_get_monotonic_time ();

  claim.can_park =
      lane->parts.plan->saves_memory && lane->status.state.phase == LANES_PHASE_RUNNING &&
      lane->status.state.control != LANES_CONTROL_HUMAN && now >= self->no_parking_until;
  if (claim.can_park && lanes_lane_can_park_itself (lane))
    claim.idle_seconds = (now - MIN (now, lanes_lane_get_idle_since (lane))) / G_TIME_SPAN_SECOND;
  return claim;
}

static char *
explain_wait (const LanesClaim *claim)
{
  g_autofree char *size = lanes_size_format (
      claim->state == LANES_CLAIM_TOO_LARGE ? claim->bids->reserved + claim->bids->unit_reserved
                                            : claim->missing);

  if (claim->state == LANES_CLAIM_TOO_LARGE)
    return g_strdup_printf (_ ("Needs %s, which is more than the whole memory budget."), size);
  if (claim->awaits_host)
    return g_strdup_printf (
        _ ("Number %u in line. The budget has room, but this computer is short of memory."),
        claim->position);
  if (claim->position == 1)
    return g_strdup_printf (_ ("Next in line. Needs %s more of the memory budget."), size);
  return g_strdup_printf (_ ("Number %u in line. Needs %s more of the memory budget."),
                          claim->position, size);
}

static void
keep_waiting (LanesSeat *self, const LanesClaim *claim)
{
  g_autofree char *reason = explain_wait (claim);

  self->passed = claim->passed;
  self->lane->status.queue_position = claim->position;
  lanes_lane_set_label (self->lane, LANES_LABEL_REASON, reason);
}

/* Makes the place @chosen the lane's only one. */
static void
settle (LanesSeat *self, guint chosen)
{
  const LanesPlace *place = self->places->pdata[chosen];
  LanesLaneParts *parts = &self->lane->parts;

  if (chosen != 0)
    {
      g_set_object (&parts->backend, place->backend);
      lanes_plan_free (parts->plan);
      parts->plan = lanes_plan_copy (place->plan);
      self->lane->status.memory_reserved = place->plan->memory_expected;
    }
  g_free (parts->options->on);
  parts->options->on = g_strdup (place->host);

  g_array_set_size (g_array_remove_range (self->bids, 0, chosen), 1);
  g_ptr_array_set_size (g_ptr_array_remove_range (self->places, 0, chosen), 1);
}

static LANES_SUSPENDS void
park (LanesLane *lane, const char *reason)
{
  if (lanes_lane_park (lane, LANES_KEEP_MEMORY, NULL))
    lanes_lane_report (lane, reason);
}

static LANES_SUSPENDS void
park_as_idle (LanesLane *lane)
{
  if (lanes_lane_can_park_itself (lane))
    park (lane, _ ("The lane was idle while others waited for the memory budget, so it was parked "
                   "on disk. Nothing was lost."));
}

static LANES_SUSPENDS void
park_as_overgrown (LanesLane *lane)
{
  park (lane, _ ("The lane grew past what the memory budget can hold, so it was parked on disk. "
                 "Nothing was lost."));
}

void
lanes_seat_obey (LanesSeat *self, const LanesClaim *claim, const LanesAccount *accounts)
{
  const LanesAccount *account = &accounts[claim->bids[claim->chosen].account];

  if (claim->state == LANES_CLAIM_ADMITTED)
    {
      self->promised = MAX (account->budget, account->tolerated);
      settle (self, claim->chosen);
      lanes_lane_admit (self->lane);
    }
  else if (claim->state == LANES_CLAIM_QUEUED || claim->state == LANES_CLAIM_TOO_LARGE)
    keep_waiting (self, claim);
  else if (claim->state == LANES_CLAIM_HELD)
    self->promised = MAX (self->promised, MAX (account->budget, account->tolerated));
  else if (claim->state == LANES_CLAIM_IDLE || claim->state == LANES_CLAIM_OVERGROWN)
    {
      self->state = LANES_CLAIM_LEAVING;
      self->no_parking_until = g_get_monotonic_time () + PARKING_PAUSE;
      lanes_fiber_spawn_for (self->lane,
                             claim->state == LANES_CLAIM_IDLE ? park_as_idle : park_as_overgrown);
    }
}
