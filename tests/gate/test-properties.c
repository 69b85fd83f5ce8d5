/* What must hold of the gate's decisions for any policy and request, on seeded random ones. */
#include "gate-fixture.h"

#define N_POLICIES 300
#define N_REQUESTS 40

#define PICK(random, ...) pick (random, (const char *[]){ __VA_ARGS__, NULL })

static const char *
pick (GRand *random, const char **choices)
{
  return choices[g_rand_int_range (random, 0, (int) g_strv_length ((GStrv) choices))];
}

static const char *
pick_site (GRand *random)
{
  return PICK (random, "a.test", "b.test", "*.b.test", "x.b.test", "a.test:8443", "localhost:3000");
}

static const char *
pick_verdict (GRand *random)
{
  return PICK (random, "allow", "ask", "deny");
}

static LanesPolicy *
load (const char *members, const char *more)
{
  g_autofree char *all = g_strconcat (members, more, NULL);
  g_autoptr (LanesOptions) options = make_options (all, NULL);
  g_autoptr (GError) error = NULL;
  LanesPolicy *policy = lanes_policy_new_for_options (options, &error);

  g_assert_no_error (error);
  return policy;
}

/* Every member but "deny" and "writes". */
static char *
invent_members (GRand *random)
{
  GString *text = g_string_new (NULL);

  g_string_append_printf (text, "'allow': ['%s'], ", pick_site (random));
  g_string_append_printf (text, "'other_sites': '%s', ", PICK (random, "read", "ask", "deny"));
  g_string_append_printf (text, "'actions': {'purchase': '%s', ", pick_verdict (random));
  g_string_append_printf (text, "'delete': '%s'}, 'rules': [", pick_verdict (random));
  for (int n = g_rand_int_range (random, 0, 3); n > 0; n--)
    {
      g_string_append_printf (text, "{'url': '%s", pick_site (random));
      g_string_append_printf (text, "%s', ", PICK (random, "", "/checkout*", "/item"));
      g_string_append_printf (text, "'then': '%s'}%s", pick_verdict (random), n > 1 ? ", " : "");
    }
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}

static const char *
pick_sender (GRand *random)
{
  return PICK (random, "", NAVIGATION, PAGE_FETCH, CHROMIUM);
}

static char *
invent_line (GRand *random)
{
  const char *method = PICK (random, "GET", "GET", "HEAD", "POST", "DELETE");
  const char *host = PICK (random, "a.test", "A.test.", "b.test", "x.b.test", "a.test:8443",
                           "c.test", "localhost:3000", "10.0.0.1", "[::1]");

  return g_strdup_printf (
      "%s https://%s%s", method, host,
      PICK (random, "/", "/item", "/checkout", "/a/../checkout/", "/delete?id=1"));
}

static LanesVerdict
decide (const LanesPolicy *policy, const LanesRequest *request, gboolean granted, gboolean private)
{
  return lanes_decide (policy, request, (LanesStanding){ granted, private }).verdict;
}

static void
check_policy (GRand *random, guint *verdicts)
{
  g_autofree char *members = invent_members (random);
  g_autoptr (LanesPolicy) risky = load (members, "");
  g_autoptr (LanesPolicy) asking = load (members, ", 'writes': 'ask'");
  g_autoptr (LanesPolicy) denying = load (members, ", 'deny': ['a.test']");

  for (guint i = 0; i < N_REQUESTS; i++)
    {
      g_autofree char *line = invent_line (random);
      g_autoptr (LanesRequest) request = make_request (line, pick_sender (random), NULL);
      g_autoptr (LanesRequest) forged = make_request (line, pick_sender (random), NULL);
      const char *host = request->url->destination.host;
      LanesVerdict verdict = decide (risky, request, FALSE, FALSE);

      verdicts[verdict]++;

      /* A stricter setting, or private data, never lets more through. */
      g_assert_cmpint (decide (asking, request, FALSE, FALSE), >=, verdict);
      g_assert_cmpint (decide (risky, request, FALSE, TRUE), >=, verdict);

      /* "deny" wins over every rule and every grant, and touches no other site. */
      g_assert_cmpint (decide (denying, request, TRUE, FALSE), ==,
                       g_str_equal (host, "a.test") ? LANES_VERDICT_DENY
                                                    : decide (risky, request, TRUE, FALSE));

      /* No policy here lists these. */
      if (g_str_equal (host, "10.0.0.1") || g_str_equal (host, "::1"))
        g_assert_cmpint (decide (risky, request, TRUE, FALSE), ==, LANES_VERDICT_DENY);
      if (g_str_equal (host, "c.test") && lanes_request_is_write (request))
        g_assert_cmpint (verdict, !=, LANES_VERDICT_ALLOW);

      /* A lane chooses its headers, and none of them gets private data to an unlisted site. */
      if (g_str_equal (host, "c.test"))
        g_assert_cmpint (decide (risky, forged, FALSE, TRUE), !=, LANES_VERDICT_ALLOW);
    }
}

static void
test_any_policy (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint verdicts[LANES_VERDICT_DENY + 1] = { 0 };

  for (guint i = 0; i < N_POLICIES; i++)
    check_policy (random, verdicts);
  for (gsize i = 0; i < G_N_ELEMENTS (verdicts); i++)
    g_assert_cmpuint (verdicts[i], >, N_POLICIES);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/gate/properties/hold-for-any-policy", test_any_policy);
  return lanes_test_run ();
}
