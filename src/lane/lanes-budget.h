/* Which queued lanes start, and where: a pure function of a snapshot of the fleet.
 *
 * There is an account for each budget: this computer's, and each host's. A lane makes a claim, with
 * a bid for each account that could take it.
 */
#pragma once

#include <glib.h>

/* The budget of a cluster, which schedules for itself. */
#define LANES_NO_BUDGET ((guint64) G_MAXINT64)

typedef struct
{
  guint64 budget;

  /* What lanes_budget_schedule() finds. */
  guint64 committed;
  guint64 used;
  guint64 wanted; /* by those in line */
  guint n_waiting;
} LanesAccount;

typedef struct
{
  guint account; /* an index */
  guint64 reserved;
  guint unit;            /* if not 0, it is shared by lanes that live in one VM */
  guint64 unit_reserved; /* which is counted once for all of them */
} LanesBid;

typedef enum
{
  LANES_CLAIM_NONE, /* the lane is parked or over, and its memory is back */
  LANES_CLAIM_HELD,
  LANES_CLAIM_QUEUED,
  LANES_CLAIM_ADMITTED,  /* was queued, and starts now */
  LANES_CLAIM_TOO_LARGE, /* was queued, and is larger than the budget has become */
} LanesClaimState;

typedef struct
{
  LanesClaimState state;
  const LanesBid *bids; /* the best first */
  guint n_bids;
  guint64 used;
  guint chosen; /* the bid that is held or admitted, or whose line the two below are about */

  guint position;  /* set for those that stay queued: the place in line, from 1 */
  guint64 missing; /* and how much must come free first */
} LanesClaim;

/* Decides on each queued claim, in order.
 *
 * A lane or a unit counts with its reservation, or with its use where that is greater. No lane
 * starts on an account before an earlier one that can still fit there, so small lanes never starve
 * a large one. */
void lanes_budget_schedule (LanesAccount *accounts,
                            gsize n_accounts,
                            LanesClaim *claims,
                            gsize n_claims);

/* Half of this machine's RAM. */
guint64 lanes_budget_default (void);
