#include "config.h"

#include "lanes-budget.h"

#include <unistd.h>

guint64
lanes_budget_schedule (guint64 budget, LanesClaim *claims, gsize n_claims)
{
  guint64 committed = 0;
  guint64 in_line = 0;
  guint position = 0;

  for (gsize i = 0; i < n_claims; i++)
    if (claims[i].state == LANES_CLAIM_HELD)
      committed += MAX (claims[i].reserved, claims[i].used);

  for (LanesClaim *claim = claims; claim < claims + n_claims; claim++)
    {
      if (claim->state != LANES_CLAIM_QUEUED)
        continue;

      if (claim->reserved > budget)
        {
          claim->state = LANES_CLAIM_TOO_LARGE;
        }
      else if (position == 0 && committed + claim->reserved <= budget)
        {
          claim->state = LANES_CLAIM_ADMITTED;
          committed += claim->reserved;
        }
      else
        {
          in_line += claim->reserved;
          claim->position = ++position;
          claim->missing = committed + in_line - budget;
        }
    }
  return committed;
}

guint64
lanes_budget_default (void)
{
  return (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE) / 2;
}
