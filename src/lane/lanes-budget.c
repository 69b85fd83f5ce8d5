#include "config.h"

#include "lanes-budget.h"

#include <unistd.h>

/* The lanes of one unit that hold memory. */
typedef struct
{
  guint64 reserved;
  guint64 used;
} Tally;

static Tally *
find_tally (GArray *units, guint unit)
{
  if (unit >= units->len)
    g_array_set_size (units, unit + 1);
  return &g_array_index (units, Tally, unit);
}

/* What it adds to an account to take @bid, for a lane that uses @used. Updates @tally. */
static guint64
add_to_tally (Tally *tally, const LanesBid *bid, guint64 used)
{
  guint64 before = MAX (tally->reserved, tally->used);

  tally->reserved += bid->reserved + (tally->reserved == 0 ? bid->unit_reserved : 0);
  tally->used += used;
  return MAX (tally->reserved, tally->used) - before;
}

static void
charge (LanesAccount *account, GArray *units, const LanesBid *bid, guint64 used)
{
  Tally alone = { 0 };

  account->committed +=
      add_to_tally (bid->unit != 0 ? find_tally (units, bid->unit) : &alone, bid, used);
  account->used += used;
}

static guint64
price (GArray *units, const LanesBid *bid)
{
  return bid->reserved + (find_tally (units, bid->unit)->reserved == 0 ? bid->unit_reserved : 0);
}

static gboolean
try_to_admit (LanesAccount *accounts, GArray *units, LanesClaim *claim)
{
  for (guint i = 0; i < claim->n_bids; i++)
    {
      const LanesBid *bid = &claim->bids[i];
      LanesAccount *account = &accounts[bid->account];

      if (account->n_waiting == 0 && account->committed + price (units, bid) <= account->budget)
        {
          charge (account, units, bid, 0);
          claim->state = LANES_CLAIM_ADMITTED;
          claim->chosen = i;
          return TRUE;
        }
    }
  return FALSE;
}

/* A claim stands in the line of every account that could ever take it. */
static void
put_in_line (LanesAccount *accounts, GArray *units, LanesClaim *claim)
{
  claim->state = LANES_CLAIM_TOO_LARGE;
  for (guint i = 0; i < claim->n_bids; i++)
    {
      const LanesBid *bid = &claim->bids[i];
      LanesAccount *account = &accounts[bid->account];

      if (bid->reserved + bid->unit_reserved > account->budget)
        continue;
      account->wanted += price (units, bid);
      account->n_waiting++;
      if (claim->state == LANES_CLAIM_QUEUED && claim->position <= account->n_waiting)
        continue;
      claim->state = LANES_CLAIM_QUEUED;
      claim->chosen = i;
      claim->position = account->n_waiting;
      claim->missing = account->committed + account->wanted - account->budget;
    }
}

void
lanes_budget_schedule (LanesAccount *accounts, gsize n_accounts, LanesClaim *claims, gsize n_claims)
{
  g_autoptr (GArray) units = g_array_new (FALSE, TRUE, sizeof (Tally));

  for (gsize i = 0; i < n_accounts; i++)
    accounts[i] = (LanesAccount){ .budget = accounts[i].budget };

  for (gsize i = 0; i < n_claims; i++)
    if (claims[i].state == LANES_CLAIM_HELD)
      {
        const LanesBid *bid = &claims[i].bids[claims[i].chosen];

        charge (&accounts[bid->account], units, bid, claims[i].used);
      }

  for (gsize i = 0; i < n_claims; i++)
    if (claims[i].state == LANES_CLAIM_QUEUED && !try_to_admit (accounts, units, &claims[i]))
      put_in_line (accounts, units, &claims[i]);
}

guint64
lanes_budget_default (void)
{
  return (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE) / 2;
}
