/* Which queued lanes start: a pure function of a snapshot of the fleet. */
#pragma once

#include <glib.h>

typedef enum
{
  LANES_CLAIM_NONE, /* the lane is over, and its memory is back */
  LANES_CLAIM_HELD,
  LANES_CLAIM_QUEUED,
  LANES_CLAIM_ADMITTED,  /* was queued, and starts now */
  LANES_CLAIM_TOO_LARGE, /* was queued, and is larger than the budget has become */
} LanesClaimState;

typedef struct
{
  LanesClaimState state;
  guint64 reserved;
  guint64 used;
  guint position;  /* set for those that stay queued: the place in line, from 1 */
  guint64 missing; /* and how much must come free first */
} LanesClaim;

/* Decides on each queued claim, in order, and returns the memory that is then committed.
 *
 * A lane counts with its reservation, or with its use where that is greater. No lane starts before
 * an earlier one that can still fit, so small lanes never starve a large one. */
guint64 lanes_budget_schedule (guint64 budget, LanesClaim *claims, gsize n_claims);

/* Half of this machine's RAM. */
guint64 lanes_budget_default (void);
