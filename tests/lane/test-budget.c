#include "lanes-budget.h"
#include "lanes-test.h"

#define N_CLAIMS 12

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
  LanesClaim claims[] = { HELD (4, 0), QUEUED (3), QUEUED (5), QUEUED (1) };

  g_assert_cmpuint (schedule (10, claims, G_N_ELEMENTS (claims)), ==, 7);
  g_assert_cmpint (claims[1].state, ==, LANES_CLAIM_ADMITTED);
  g_assert_cmpuint (claims[2].position, ==, 1);
  g_assert_cmpuint (claims[2].missing, ==, 2);

  /* It would fit, but may not pass the larger one. */
  g_assert_cmpint (claims[3].state, ==, LANES_CLAIM_QUEUED);
  g_assert_cmpuint (claims[3].position, ==, 2);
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

/* Each round one running lane ends, so all must have started after as many rounds as lanes. */
static void
run_fleet_to_its_end (GRand *random)
{
  guint64 budget = g_rand_int_range (random, 1, 100);
  LanesClaim claims[N_CLAIMS];
  LanesBid bids[N_CLAIMS];
  guint started = 0;

  for (guint i = 0; i < N_CLAIMS; i++)
    {
      bids[i] = (LanesBid){ 0, g_rand_int_range (random, 1, (int) budget + 1) };
      claims[i] = (LanesClaim){ LANES_CLAIM_QUEUED, &bids[i], 1 };
    }

  for (guint round = 0; round < N_CLAIMS; round++)
    {
      guint64 held = 0;
      guint victim = g_rand_int_range (random, 0, N_CLAIMS);

      schedule (budget, claims, N_CLAIMS);
      for (guint i = 0; i < N_CLAIMS; i++)
        {
          if (claims[i].state == LANES_CLAIM_ADMITTED)
            {
              g_assert_cmpuint (i, ==, started++);
              claims[i].state = LANES_CLAIM_HELD;
            }
          held += claims[i].state == LANES_CLAIM_HELD ? bids[i].reserved : 0;
        }
      g_assert_cmpuint (held, <=, budget);
      g_assert_cmpuint (held, >, 0);

      while (claims[victim].state != LANES_CLAIM_HELD)
        victim = (victim + 1) % N_CLAIMS;
      claims[victim].state = LANES_CLAIM_NONE;
    }
  g_assert_cmpuint (started, ==, N_CLAIMS);
}

static void
test_never_overspends_or_starves (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < 5000; i++)
    run_fleet_to_its_end (random);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/lane/budget/queues-in-order", test_queues_in_order);
  lanes_test_add ("/lane/budget/use-beyond-the-reservation-counts",
                  test_use_beyond_the_reservation_counts);
  lanes_test_add ("/lane/budget/too-large-blocks-nobody", test_too_large_blocks_nobody);
  lanes_test_add ("/lane/budget/spills-over-when-full", test_spills_over_when_full);
  lanes_test_add ("/lane/budget/a-unit-counts-once", test_a_unit_counts_once);
  lanes_test_add ("/lane/budget/never-overspends-or-starves", test_never_overspends_or_starves);
  return lanes_test_run ();
}
