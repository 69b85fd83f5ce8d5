#include "lanes-budget.h"
#include "lanes-test.h"

#define N_CLAIMS 80
#define N_ACCOUNTS 3
#define MAX_LIFE 4
#define UNIT_COST 5

#define BIDS(...)                                                                                  \
  (const LanesBid[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const LanesBid[]){ __VA_ARGS__ }))
#define HELD(size, used)                                                                           \
  {                                                                                                \
    LANES_CLAIM_HELD, BIDS ({ 0, size }), used                                                     \
  }
#define QUEUED(size)                                                                               \
  {                                                                                                \
    LANES_CLAIM_QUEUED, BIDS ({ 0, size })                                                         \
  }

static guint64
schedule (guint64 budget, LanesClaim *claims, gsize n_claims)
{
  LanesAccount account = { budget };

  lanes_budget_schedule (&account, 1, claims, n_claims);
  return account.committed;
}

static void
test_queues_in_order (void)
{
  LanesClaim claims[] = { HELD (4, 0), QUEUED (3), QUEUED (5), QUEUED (4) };

  g_assert_cmpuint (schedule (10, claims, G_N_ELEMENTS (claims)), ==, 7);
  g_assert_cmpint (claims[1].state, ==, LANES_CLAIM_ADMITTED);
  g_assert_cmpuint (claims[2].position, ==, 1);
  g_assert_cmpuint (claims[2].missing, ==, 2);

  g_assert_cmpuint (claims[3].position, ==, 2);
  g_assert_cmpuint (claims[3].missing, ==, 6);
}

static void
test_passes_only_what_fits_beside (void)
{
  LanesClaim claims[] = { HELD (4, 0), QUEUED (7), QUEUED (2), QUEUED (2), QUEUED (1) };

  g_assert_cmpuint (schedule (10, claims, G_N_ELEMENTS (claims)), ==, 7);
  g_assert_true (claims[2].state == LANES_CLAIM_ADMITTED &&
                 claims[4].state == LANES_CLAIM_ADMITTED);
  g_assert_cmpuint (claims[3].position, ==, 2);
  g_assert_cmpuint (claims[1].passed, ==, 3);

  /* Those that have passed still count once they have ended. */
  claims[2].state = claims[4].state = LANES_CLAIM_NONE;
  g_assert_cmpuint (schedule (10, claims, G_N_ELEMENTS (claims)), ==, 4);
}

static void
test_nothing_passes_an_urgent_lane (void)
{
  LanesClaim claims[] = { HELD (4, 0), QUEUED (7), QUEUED (1) };

  claims[1].is_urgent = TRUE;
  g_assert_cmpuint (schedule (10, claims, G_N_ELEMENTS (claims)), ==, 4);
}

static void
test_use_beyond_the_reservation_counts (void)
{
  LanesClaim claims[] = { HELD (4, 8), QUEUED (3) };

  g_assert_cmpuint (schedule (10, claims, G_N_ELEMENTS (claims)), ==, 8);
  g_assert_cmpuint (claims[1].missing, ==, 1);
}

static void
test_too_large_blocks_nobody (void)
{
  LanesClaim claims[] = { QUEUED (11), QUEUED (10) };

  schedule (10, claims, G_N_ELEMENTS (claims));
  g_assert_cmpint (claims[0].state, ==, LANES_CLAIM_TOO_LARGE);
  g_assert_cmpint (claims[1].state, ==, LANES_CLAIM_ADMITTED);
}

static void
test_spills_over_when_full (void)
{
  LanesAccount accounts[] = { { 10 }, { LANES_NO_BUDGET } };
  LanesClaim claims[] = { { LANES_CLAIM_QUEUED, BIDS ({ 0, 6 }, { 1, 7 }) },
                          { LANES_CLAIM_QUEUED, BIDS ({ 0, 6 }, { 1, 7 }) },
                          QUEUED (6),
                          { LANES_CLAIM_QUEUED, BIDS ({ 1, 1000 }) } };

  lanes_budget_schedule (accounts, G_N_ELEMENTS (accounts), claims, G_N_ELEMENTS (claims));
  g_assert_cmpuint (claims[0].chosen, ==, 0);
  g_assert_cmpuint (claims[1].chosen, ==, 1);
  g_assert_cmpint (claims[2].state, ==, LANES_CLAIM_QUEUED);
  g_assert_cmpint (claims[3].state, ==, LANES_CLAIM_ADMITTED);
  g_assert_cmpuint (accounts[0].committed, ==, 6);
  g_assert_cmpuint (accounts[1].committed, ==, 1007);
}

static void
test_a_unit_counts_once (void)
{
  LanesClaim claims[] = { { LANES_CLAIM_HELD, BIDS ({ 0, 1, 1, 5 }), 4 },
                          { LANES_CLAIM_QUEUED, BIDS ({ 0, 1, 1, 5 }) },
                          { LANES_CLAIM_QUEUED, BIDS ({ 0, 1, 2, 5 }) } };

  g_assert_cmpuint (schedule (10, claims, G_N_ELEMENTS (claims)), ==, 7);
  g_assert_cmpint (claims[1].state, ==, LANES_CLAIM_ADMITTED);
  g_assert_cmpuint (claims[2].missing, ==, 3);
}

static void
test_the_host_has_a_say (void)
{
  LanesAccount account = { 100, .host = { TRUE, FALSE, 5 } };
  LanesClaim claims[] = { HELD (6, 4), QUEUED (3), QUEUED (1) };
  LanesClaim alone[] = { QUEUED (50), QUEUED (1) };

  /* Two of the five are promised to the first. */
  lanes_budget_schedule (&account, 1, claims, G_N_ELEMENTS (claims));
  g_assert_cmpint (claims[1].state, ==, LANES_CLAIM_ADMITTED);
  g_assert_true (claims[2].state == LANES_CLAIM_QUEUED && claims[2].awaits_host);

  account.host = (LanesHostMemory){ TRUE, TRUE, 1000 };
  lanes_budget_schedule (&account, 1, alone, G_N_ELEMENTS (alone));
  g_assert_cmpint (alone[0].state, ==, LANES_CLAIM_ADMITTED);
  g_assert_true (alone[1].state == LANES_CLAIM_QUEUED && alone[1].awaits_host);
  g_assert_true (account.is_tight);
}

static void
test_relief_comes_in_order (void)
{
  LanesAccount account = { 10, .warm = 2 };
  LanesClaim claims[] = {
    { LANES_CLAIM_HELD, BIDS ({ 0, 2 }), .can_park = TRUE, .idle_seconds = 70 },
    { LANES_CLAIM_HELD, BIDS ({ 0, 2 }), .can_park = TRUE, .idle_seconds = 90 },
    { LANES_CLAIM_HELD, BIDS ({ 0, 2 }), .can_park = FALSE, .idle_seconds = 999 },
    QUEUED (7)
  };

  lanes_budget_schedule (&account, 1, claims, 3);
  g_assert_true (!account.is_tight && account.room == 2);
  lanes_budget_schedule (&account, 1, claims, 4);
  g_assert_true (account.is_tight && claims[1].state == LANES_CLAIM_HELD);

  account.warm = 0;
  lanes_budget_schedule (&account, 1, claims, 3);
  g_assert_cmpint (claims[1].state, ==, LANES_CLAIM_HELD);
  lanes_budget_schedule (&account, 1, claims, 4);
  g_assert_true (claims[0].state == LANES_CLAIM_HELD && claims[1].state == LANES_CLAIM_IDLE &&
                 claims[2].state == LANES_CLAIM_HELD);

  claims[1].state = LANES_CLAIM_LEAVING;
  lanes_budget_schedule (&account, 1, claims, 4);
  g_assert_cmpint (claims[0].state, ==, LANES_CLAIM_HELD);
}

static void
test_a_busy_unit_is_not_parked (void)
{
  LanesClaim claims[] = { { LANES_CLAIM_HELD, BIDS ({ 0, 1, 1, 5 }), .can_park = TRUE,
                            .idle_seconds = 90 },
                          { LANES_CLAIM_HELD, BIDS ({ 0, 1, 1, 5 }), .can_park = TRUE },
                          QUEUED (7) };

  schedule (10, claims, G_N_ELEMENTS (claims));
  g_assert_cmpint (claims[0].state, ==, LANES_CLAIM_HELD);
  claims[1].idle_seconds = LANES_IDLE_SECONDS;
  schedule (10, claims, G_N_ELEMENTS (claims));
  g_assert_cmpint (claims[0].state, ==, LANES_CLAIM_IDLE);
}

static void
test_an_overgrown_vm_is_parked (void)
{
  LanesClaim claims[] = { { LANES_CLAIM_HELD, BIDS ({ 0, 4 }), 6, .can_park = TRUE }, HELD (4, 7) };

  schedule (10, claims, G_N_ELEMENTS (claims));
  g_assert_cmpint (claims[0].state, ==, LANES_CLAIM_HELD);
  claims[0].used = 7;
  schedule (10, claims, G_N_ELEMENTS (claims));
  g_assert_cmpint (claims[0].state, ==, LANES_CLAIM_OVERGROWN);
}

static void
test_lowering_cuts_nobody_back (void)
{
  LanesAccount account = { 2 };
  LanesClaim old = { LANES_CLAIM_HELD, BIDS ({ 0, 4 }), 6,
                     .cap = 8,         .promised = 50,  .can_park = TRUE };

  lanes_budget_schedule (&account, 1, &old, 1);
  g_assert_cmpint (old.state, ==, LANES_CLAIM_HELD);
  g_assert_cmpuint (account.hard_line, ==, 10);
  lanes_budget_schedule (&account, 1, NULL, 0);
  g_assert_cmpuint (account.hard_line, ==, 2);
}

/* A fleet in which lanes of any size keep arriving, grow, and end within MAX_LIFE rounds. */
typedef struct
{
  GRand *random;
  LanesAccount accounts[N_ACCOUNTS];
  LanesClaim claims[N_CLAIMS];
  LanesBid bids[N_CLAIMS][N_ACCOUNTS];
  guint deadlines[N_CLAIMS]; /* the round by which it must have started, and then that of its end */
  guint64 passed[N_CLAIMS][N_ACCOUNTS];
  guint n_claims;
  guint round;
} World;

#define DRAW(world, below) ((guint) g_rand_int_range ((world)->random, 0, (gint32) (below)))

static void
add_claim (World *world)
{
  guint index = world->n_claims++;
  guint first = DRAW (world, N_ACCOUNTS);
  guint n_bids = 1 + DRAW (world, N_ACCOUNTS - first);
  guint ahead = 1;

  for (guint i = 0; i < n_bids; i++)
    {
      guint64 budget = world->accounts[first + i].budget;
      gboolean shares = DRAW (world, 4) == 0;

      world->bids[index][i] =
          (LanesBid){ first + i, 1 + DRAW (world, DRAW (world, 3) == 0 ? budget - UNIT_COST : 3),
                      shares ? 1 + first + i : 0, shares ? UNIT_COST : 0 };
    }
  for (guint i = 0; i < index; i++)
    ahead += world->claims[i].state == LANES_CLAIM_QUEUED;
  world->claims[index] = (LanesClaim){ LANES_CLAIM_QUEUED, world->bids[index], n_bids };
  world->deadlines[index] = world->round + ahead * (MAX_LIFE + 1);
}

/* Worked out apart from the scheduler. */
static guint64
find_commitment (const World *world, guint account)
{
  guint64 alone = 0, unit_reserved = 0, unit_used = 0;

  for (const LanesClaim *claim = world->claims; claim < world->claims + world->n_claims; claim++)
    {
      const LanesBid *bid = &claim->bids[claim->chosen];

      if ((claim->state != LANES_CLAIM_HELD && claim->state != LANES_CLAIM_ADMITTED) ||
          bid->account != account)
        continue;
      alone += bid->unit == 0 ? MAX (bid->reserved, claim->used) : 0;
      unit_reserved += bid->unit != 0 ? bid->reserved : 0;
      unit_used += bid->unit != 0 ? claim->used : 0;
    }
  return alone + (unit_reserved > 0 ? MAX (unit_reserved + UNIT_COST, unit_used) : 0);
}

/* Each lane that passes another may delay it by its life, and only so many may. */
static void
check_passing (World *world, guint passer)
{
  const LanesBid *taken = &world->bids[passer][world->claims[passer].chosen];

  for (guint i = 0; i < passer; i++)
    for (guint k = 0; world->claims[i].state == LANES_CLAIM_QUEUED && k < world->claims[i].n_bids;
         k++)
      if (world->bids[i][k].account == taken->account)
        {
          world->passed[i][k] += taken->reserved;
          g_assert_cmpuint (world->passed[i][k] + world->bids[i][k].reserved, <=,
                            world->accounts[taken->account].budget);
          world->deadlines[i] += MAX_LIFE + 1;
        }
}

static void
play_round (World *world)
{
  for (guint i = 0; i < N_ACCOUNTS; i++)
    world->accounts[i].host =
        (LanesHostMemory){ DRAW (world, 2), DRAW (world, 8) == 0, DRAW (world, 100) };
  lanes_budget_schedule (world->accounts, N_ACCOUNTS, world->claims, world->n_claims);

  for (guint i = 0; i < N_ACCOUNTS; i++)
    g_assert_cmpuint (world->accounts[i].committed, ==, find_commitment (world, i));
  for (guint i = 0; i < world->n_claims; i++)
    {
      LanesClaim *claim = &world->claims[i];
      const LanesAccount *account = &world->accounts[claim->bids[claim->chosen].account];

      g_assert_cmpint (claim->state, !=, LANES_CLAIM_TOO_LARGE);
      if (claim->state == LANES_CLAIM_QUEUED)
        g_assert_cmpuint (world->round, <, world->deadlines[i]);
      else if (claim->state == LANES_CLAIM_ADMITTED)
        {
          g_assert_cmpuint (account->committed, <=, account->budget);
          check_passing (world, i);
          claim->state = LANES_CLAIM_HELD;
          world->deadlines[i] = world->round + 1 + DRAW (world, MAX_LIFE);
        }
      else if (claim->state == LANES_CLAIM_HELD && world->round >= world->deadlines[i])
        claim->state = LANES_CLAIM_NONE;
      else if (claim->state == LANES_CLAIM_HELD)
        claim->used = DRAW (world, 2 * claim->bids[claim->chosen].reserved);
    }
  world->round++;
}

static gboolean
has_a_queue (const World *world)
{
  for (guint i = 0; i < world->n_claims; i++)
    if (world->claims[i].state == LANES_CLAIM_QUEUED)
      return TRUE;
  return FALSE;
}

static void
test_never_overspends_or_starves (void)
{
  for (guint32 seed = 0; seed < 500; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      World world = { random };

      for (guint i = 0; i < N_ACCOUNTS; i++)
        world.accounts[i].budget = UNIT_COST + 3 + DRAW (&world, 40);
      while (world.n_claims < N_CLAIMS || has_a_queue (&world))
        {
          for (guint n = DRAW (&world, 4); n > 0 && world.n_claims < N_CLAIMS; n--)
            add_claim (&world);
          play_round (&world);
        }
    }
}

/* Small lanes keep coming and never end. The large one starts as soon as the first has ended. */
static void
test_endless_passers_starve_nobody (void)
{
  for (guint32 seed = 0; seed < 500; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      LanesBid bids[N_CLAIMS] = { { 0, g_rand_int_range (random, 1, 100) } };
      LanesClaim claims[N_CLAIMS] = { { LANES_CLAIM_HELD, bids, 1 } };

      for (guint n = 1; n < N_CLAIMS; n++)
        {
          bids[n].reserved = n == 1 ? g_rand_int_range (random, 101 - (int) bids[0].reserved, 101)
                                    : g_rand_int_range (random, 1, 10);
          claims[n] = (LanesClaim){ LANES_CLAIM_QUEUED, &bids[n], 1 };
          g_assert_cmpuint (schedule (100, claims, n + 1), <=, 100);
          if (claims[n].state == LANES_CLAIM_ADMITTED)
            claims[n].state = LANES_CLAIM_HELD;
        }
      g_assert_cmpint (claims[1].state, ==, LANES_CLAIM_QUEUED);
      claims[0].state = LANES_CLAIM_NONE;
      schedule (100, claims, N_CLAIMS);
      g_assert_cmpint (claims[1].state, ==, LANES_CLAIM_ADMITTED);
    }
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/lane/budget/queues-in-order", test_queues_in_order);
  lanes_test_add ("/lane/budget/passes-only-what-fits-beside", test_passes_only_what_fits_beside);
  lanes_test_add ("/lane/budget/nothing-passes-an-urgent-lane", test_nothing_passes_an_urgent_lane);
  lanes_test_add ("/lane/budget/use-beyond-the-reservation-counts",
                  test_use_beyond_the_reservation_counts);
  lanes_test_add ("/lane/budget/too-large-blocks-nobody", test_too_large_blocks_nobody);
  lanes_test_add ("/lane/budget/spills-over-when-full", test_spills_over_when_full);
  lanes_test_add ("/lane/budget/a-unit-counts-once", test_a_unit_counts_once);
  lanes_test_add ("/lane/budget/the-host-has-a-say", test_the_host_has_a_say);
  lanes_test_add ("/lane/budget/relief-comes-in-order", test_relief_comes_in_order);
  lanes_test_add ("/lane/budget/a-busy-unit-is-not-parked", test_a_busy_unit_is_not_parked);
  lanes_test_add ("/lane/budget/an-overgrown-vm-is-parked", test_an_overgrown_vm_is_parked);
  lanes_test_add ("/lane/budget/lowering-cuts-nobody-back", test_lowering_cuts_nobody_back);
  lanes_test_add ("/lane/budget/never-overspends-or-starves", test_never_overspends_or_starves);
  lanes_test_add ("/lane/budget/endless-passers-starve-nobody", test_endless_passers_starve_nobody);
  return lanes_test_run ();
}
