#include "config.h"

#include "lanes-budget.h"

#include <fcntl.h>
#include <unistd.h>

#include "lanes-counters.h"
#include "lanes-units.h"

/* Left for the person's own programs. */
#define HOST_RESERVE (512 * LANES_MB)

/* The part of the last ten seconds in which nothing could run for want of memory. */
#define STRAIN_PERCENT 10

/* The lanes of one unit that hold memory. */
typedef struct
{
  guint64 reserved;
  guint64 used;
  gboolean is_busy;
} Tally;

static guint64
subtract (guint64 a, guint64 b)
{
  return a - MIN (a, b);
}

static const LanesBid *
get_bid (const LanesClaim *claim)
{
  return &claim->bids[claim->chosen];
}

static gboolean
holds (const LanesClaim *claim)
{
  return claim->state == LANES_CLAIM_HELD || claim->state == LANES_CLAIM_LEAVING;
}

static gboolean
is_idle (const LanesClaim *claim)
{
  return claim->can_park && claim->idle_seconds >= LANES_IDLE_SECONDS;
}

static Tally *
find_tally (GArray *units, guint unit)
{
  if (unit >= units->len)
    g_array_set_size (units, unit + 1);
  return &g_array_index (units, Tally, unit);
}

static void
charge (LanesAccount *accounts, GArray *units, const LanesClaim *claim)
{
  const LanesBid *bid = get_bid (claim);
  Tally alone = { 0 };
  Tally *tally = bid->unit != 0 ? find_tally (units, bid->unit) : &alone;
  guint64 before = MAX (tally->reserved, tally->used);

  tally->reserved += bid->reserved + (tally->reserved == 0 ? bid->unit_reserved : 0);
  tally->used += claim->used;
  tally->is_busy |= !is_idle (claim);
  accounts[bid->account].committed += MAX (tally->reserved, tally->used) - before;
  accounts[bid->account].used += claim->used;
}

static guint64
price (GArray *units, const LanesBid *bid)
{
  return bid->reserved + (find_tally (units, bid->unit)->reserved == 0 ? bid->unit_reserved : 0);
}

/* Its price if no other lane of its unit is left. */
static guint64
full_price (const LanesBid *bid)
{
  return bid->reserved + bid->unit_reserved;
}

static guint64
find_host_limit (const LanesAccount *account)
{
  if (!account->host.is_known)
    return account->budget;
  return account->host.is_strained ? 0
                                   : MIN (account->budget, account->used + account->host.available);
}

/* The computer does not hold up an only lane, which might otherwise wait for ever. */
static guint64
find_limit (const LanesAccount *account)
{
  return account->committed == 0 ? account->budget : find_host_limit (account);
}

static gboolean
try_to_admit (LanesAccount *accounts, GArray *units, LanesClaim *claim)
{
  for (guint i = 0; i < claim->n_bids; i++)
    {
      const LanesAccount *account = &accounts[claim->bids[i].account];

      if (full_price (&claim->bids[i]) <= account->leeway &&
          account->committed + price (units, &claim->bids[i]) <= find_limit (account))
        {
          claim->state = LANES_CLAIM_ADMITTED;
          claim->chosen = i;
          charge (accounts, units, claim);
          return TRUE;
        }
    }
  return FALSE;
}

static guint64
find_leeway (const LanesAccount *account, const LanesClaim *claim, const LanesBid *bid)
{
  return claim->is_urgent ? 0 : subtract (account->budget, full_price (bid) + claim->passed);
}

static gboolean
waits_on (const LanesClaim *claim, guint account)
{
  for (guint i = 0; claim->state == LANES_CLAIM_QUEUED && i < claim->n_bids; i++)
    if (claim->bids[i].account == account)
      return TRUE;
  return FALSE;
}

/* Notes that @passer has started before those of the @claims in front of it that still wait. */
static void
note_passing (LanesAccount *accounts, LanesClaim *claims, const LanesClaim *passer)
{
  const LanesBid *bid = get_bid (passer);

  if (accounts[bid->account].n_waiting == 0)
    return;
  accounts[bid->account].leeway -= full_price (bid);
  for (LanesClaim *claim = claims; claim < passer; claim++)
    if (waits_on (claim, bid->account))
      claim->passed += full_price (bid);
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

      if (full_price (bid) > account->budget)
        continue;
      account->leeway = MIN (account->leeway, find_leeway (account, claim, bid));
      account->wanted += price (units, bid);
      account->n_waiting++;
      if (claim->state == LANES_CLAIM_QUEUED && claim->position <= account->n_waiting)
        continue;
      claim->state = LANES_CLAIM_QUEUED;
      claim->chosen = i;
      claim->position = account->n_waiting;
      claim->missing = subtract (account->committed + account->wanted, account->budget);
      claim->awaits_host = claim->missing == 0;
    }
}

/* A lane that started under a larger budget may go on as far as that one would have let it. */
static guint64
find_hard_line (const LanesAccount *account, const GPtrArray *holders)
{
  guint64 line = MAX (account->budget, account->tolerated);
  guint64 promised = line;
  guint64 caps = 0;

  for (guint i = 0; i < holders->len; i++)
    {
      const LanesClaim *claim = holders->pdata[i];

      promised = MAX (promised, claim->promised);
      caps += claim->promised > line ? claim->cap : 0;
    }
  return MIN (promised, line + caps);
}

static guint64
find_excess (const LanesClaim *claim)
{
  return subtract (claim->used, get_bid (claim)->reserved);
}

/* No process in a VM can be ended from outside. So a VM is parked, if cutting all other lanes back
 * to their reservations would not be enough. */
static LanesClaim *
find_overgrown (const LanesAccount *account, const GPtrArray *holders)
{
  guint64 least_use = account->used;
  LanesClaim *worst = NULL;

  for (guint i = 0; i < holders->len; i++)
    {
      LanesClaim *claim = holders->pdata[i];

      if (!claim->can_park || get_bid (claim)->unit != 0)
        least_use -= find_excess (claim);
      else if (find_excess (claim) > (worst != NULL ? find_excess (worst) : 0))
        worst = claim;
    }
  return least_use > account->hard_line ? worst : NULL;
}

static LanesClaim *
find_idlest (GArray *units, const GPtrArray *holders)
{
  LanesClaim *idlest = NULL;

  for (guint i = 0; i < holders->len; i++)
    {
      LanesClaim *claim = holders->pdata[i];

      if (is_idle (claim) && !find_tally (units, get_bid (claim)->unit)->is_busy &&
          (idlest == NULL || claim->idle_seconds > idlest->idle_seconds))
        idlest = claim;
    }
  return idlest;
}

static void
relieve (LanesAccount *account, GArray *units, const GPtrArray *holders)
{
  guint64 limit = find_host_limit (account);
  LanesClaim *claim;

  account->hard_line = find_hard_line (account, holders);
  account->is_tight = account->n_waiting > 0 || account->committed > limit;
  account->room = account->is_tight ? 0 : limit - account->committed;

  for (guint i = 0; i < holders->len; i++)
    if (((LanesClaim *) holders->pdata[i])->state == LANES_CLAIM_LEAVING)
      return;
  if (account->warm > 0)
    return;
  if ((claim = find_overgrown (account, holders)) != NULL)
    claim->state = LANES_CLAIM_OVERGROWN;
  else if (account->n_waiting > 0 && (claim = find_idlest (units, holders)) != NULL)
    claim->state = LANES_CLAIM_IDLE;
}

void
lanes_budget_schedule (LanesAccount *accounts, gsize n_accounts, LanesClaim *claims, gsize n_claims)
{
  g_autoptr (GArray) units = g_array_new (FALSE, TRUE, sizeof (Tally));

  for (LanesAccount *account = accounts; account < accounts + n_accounts; account++)
    {
      account->committed = account->warm;
      account->used = account->warm_used;
      account->wanted = account->n_waiting = 0;
      account->leeway = G_MAXUINT64;
    }

  for (gsize i = 0; i < n_claims; i++)
    if (holds (&claims[i]))
      charge (accounts, units, &claims[i]);

  for (gsize i = 0; i < n_claims; i++)
    {
      if (claims[i].state != LANES_CLAIM_QUEUED)
        continue;
      if (try_to_admit (accounts, units, &claims[i]))
        note_passing (accounts, claims, &claims[i]);
      else
        put_in_line (accounts, units, &claims[i]);
    }

  for (gsize account = 0; account < n_accounts; account++)
    {
      g_autoptr (GPtrArray) holders = g_ptr_array_new ();

      for (gsize i = 0; i < n_claims; i++)
        if (holds (&claims[i]) && get_bid (&claims[i])->account == account)
          g_ptr_array_add (holders, &claims[i]);
      relieve (&accounts[account], units, holders);
    }
}

guint64
lanes_budget_default (void)
{
  return (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE) / 2;
}

LanesHostMemory
lanes_host_memory_read (void)
{
  LanesHostMemory self = { 0 };
  LanesCounters file;
  const char *stalled;

  self.is_known = lanes_counters_read (&file, AT_FDCWD, "/proc/meminfo");
  self.available = subtract (lanes_counters_get (&file, "MemAvailable:"), HOST_RESERVE);

  lanes_counters_read (&file, AT_FDCWD, "/proc/pressure/memory");
  stalled = lanes_counters_find (&file, "full");
  self.is_strained = g_str_has_prefix (stalled, "avg10=") &&
                     g_ascii_strtod (stalled + strlen ("avg10="), NULL) >= STRAIN_PERCENT;
  return self;
}
