/* Which queued lanes start and where, and which running one is parked: a pure function of a
 * snapshot of the fleet.
 *
 * There is an account for each budget: this computer's, and each host's. A lane makes a claim, with
 * a bid for each account that could take it.
 */
#pragma once

#include <glib.h>

/* The budget of a cluster, which schedules for itself. */
#define LANES_NO_BUDGET ((guint64) G_MAXINT64)

/* How long a lane must have been idle before it is parked for others. */
#define LANES_IDLE_SECONDS 60

/* What the computer can give, whatever the budget says. */
typedef struct
{
  gboolean is_known;
  gboolean is_strained; /* its programs are stalling for memory */
  guint64 available;
} LanesHostMemory;

typedef struct
{
  guint64 budget;
  guint64 tolerated; /* what running lanes may use, if that is more than the budget */
  LanesHostMemory host;
  guint64 warm; /* what the warm pool has committed, and uses */
  guint64 warm_used;

  /* What lanes_budget_schedule() finds. The first two include the warm pool. */
  guint64 committed;
  guint64 used;
  guint64 wanted; /* by those in line */
  guint n_waiting;
  guint64 leeway;    /* how much more may pass those in line */
  guint64 room;      /* for the warm pool to grow by */
  gboolean is_tight; /* the warm pool must shrink */
  guint64
      hard_line; /* the use beyond which lanes that have outgrown their reservation are cut back */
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
  LANES_CLAIM_LEAVING, /* held, but on its way to disk or to its end */
  LANES_CLAIM_QUEUED,
  LANES_CLAIM_ADMITTED,  /* was queued, and starts now */
  LANES_CLAIM_TOO_LARGE, /* was queued, and is larger than the budget has become */
  LANES_CLAIM_IDLE,      /* was held, and is to be parked for those in line */
  LANES_CLAIM_OVERGROWN, /* was held, and is to be parked because the budget cannot hold it */
} LanesClaimState;

typedef struct
{
  LanesClaimState state;
  const LanesBid *bids; /* the best first */
  guint n_bids;
  guint64 used;
  guint chosen; /* the bid that is held or admitted, or whose line the last three are about */

  /* Of one that is held. */
  guint64 cap;
  guint64 promised;  /* the budget under which it started */
  gboolean can_park; /* with nothing lost */
  guint idle_seconds;

  /* Of one that is queued. */
  guint64 passed;     /* by how much in all; the scheduler adds to it */
  gboolean is_urgent; /* nothing may pass it */

  /* Set for those that stay queued. */
  guint position;       /* the place in line, from 1 */
  guint64 missing;      /* how much must come free first */
  gboolean awaits_host; /* the budget has room, but the computer has not */
} LanesClaim;

/* Decides on each claim, in order.
 *
 * A lane or a unit counts with its reservation, or with its use where that is greater. A lane may
 * pass one that waits only if all that have ever passed it would fit beside it, so small lanes
 * never starve a large one. An account parks one lane at a time, and none while it has a warm pool
 * to give up.
 */
void lanes_budget_schedule (LanesAccount *accounts,
                            gsize n_accounts,
                            LanesClaim *claims,
                            gsize n_claims);

/* Half of this machine's RAM. */
guint64 lanes_budget_default (void);

LanesHostMemory lanes_host_memory_read (void);
