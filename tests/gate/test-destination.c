#include "gate-fixture.h"

#define GOOD                                                                                       \
  "'extends': 'locked', 'allow': ['good.example', '*.wild.example', '*.amazonaws.com', "           \
  "'bücher.example', 'straße.example', 'port.example:8443', 'localhost:3000', '10.1.2.3']"

static LanesVerdict
decide_on (const char *members, const char *url)
{
  g_autoptr (LanesOptions) options = make_options (members, NULL);
  g_autoptr (LanesPolicy) policy = lanes_policy_new_for_options (options, NULL);
  g_autofree char *line = g_strconcat ("GET ", url, NULL);
  g_autoptr (LanesRequest) request = make_request (line, NULL, NULL);

  g_test_message ("%s", url);
  return lanes_decide (policy, request, (LanesStanding){ 0 }).verdict;
}

static void
assert_all (const char *members, LanesVerdict verdict, const char *urls)
{
  g_auto (GStrv) list = g_strsplit (urls, " ", -1);

  for (char **url = list; *url != NULL; url++)
    g_assert_cmpint (decide_on (members, *url), ==, verdict);
}

static void
test_userinfo (void)
{
  assert_all (GOOD, LANES_VERDICT_DENY,
              "https://good.example:x@evil.example/ https://good.example@evil.example "
              "https://a@good.example@evil.example/ https://evil.example\\@good.example/ "
              "https://evil.example#@good.example/ https://evil.example?@good.example/ "
              "https://evil.example/good.example");
  assert_all (GOOD, LANES_VERDICT_ALLOW, "https://evil.example@good.example/");
}

static void
test_whole_names (void)
{
  assert_all (
      GOOD, LANES_VERDICT_DENY,
      "https://good.example.evil.example/ https://evilgood.example/ https://www.good.example/ "
      "https://wild.example/ https://evilwild.example/ https://g\xd0\xbeod.example/");
  assert_all (GOOD, LANES_VERDICT_ALLOW,
              "HTTPS://GOOD.example./ http://good.example https://a.b.wild.example/");
}

static void
test_international_names (void)
{
  assert_all (GOOD, LANES_VERDICT_ALLOW,
              "https://xn--bcher-kva.example/ https://BÜCHER.example/ https://bu\xcc\x88"
              "cher.example/ https://ｇｏｏｄ。example/ https://xn--strae-oqa.example/");
  assert_all (GOOD, LANES_VERDICT_DENY, "https://bucher.example/ https://strasse.example/");
}

static void
test_ports (void)
{
  assert_all (GOOD, LANES_VERDICT_ALLOW,
              "https://good.example:443/ https://port.example:8443/ http://localhost:3000/ "
              "http://127.0.0.1:3000/ http://[::1]:3000/ http://10.1.2.3/");
  assert_all (GOOD, LANES_VERDICT_DENY,
              "https://good.example:8443/ https://port.example/ http://localhost:3001/ "
              "http://localhost/ http://127.0.0.2:3000/ http://10.1.2.3:22/");
  assert_all (
      "'other_sites': 'read', 'allow': ['ads.example:8443'], 'deny': ['ads.example', '*.zip']",
      LANES_VERDICT_DENY, "https://ads.example:8443/ https://a.b.zip/");
}

static void
test_public_suffixes (void)
{
  static const char *const too_wide[] = { "*",         "*.com",       "*.co.uk",     "*.github.io",
                                          "*.1.2.3.4", "a.*.example", "*example.com" };
  LanesSite site;

  for (gsize i = 0; i < G_N_ELEMENTS (too_wide); i++)
    g_assert_false (lanes_site_parse (&site, too_wide[i], LANES_SENSE_PERMIT, NULL));
  assert_all (GOOD, LANES_VERDICT_ALLOW, "https://sts.amazonaws.com/");
  assert_all (GOOD, LANES_VERDICT_DENY, "https://stranger.s3.amazonaws.com/");
}

static void
test_special_addresses (void)
{
  static const char special[] =
      "http://127.1/ http://2130706433/ http://0x7f000001/ http://0177.0.0.1/ http://0x7F.0.0.1./ "
      "http://①②⑦.0.0.1/ http://0/ http://0.0.0.0/ "
      "http://10.0.0.1/ http://172.16.0.1/ http://172.31.255.255/ http://192.168.1.1/ "
      "http://100.64.0.1/ http://169.254.169.254/ http://0xa9fea9fe/ http://169.254.43518/ "
      "http://198.19.0.1/ http://224.0.0.1/ http://255.255.255.255/ http://[::]/ "
      "http://[0:0:0:0:0:0:0:1]/ http://[::ffff:127.0.0.1]/ http://[::FFFF:a9fe:a9fe]/ "
      "http://[::10.0.0.1]/ http://[64:ff9b::10.0.0.1]/ http://[64:ff9b:1::1]/ "
      "http://[2002:7f00:1::]/ http://[2001::1]/ http://[fe80::1]/ http://[fd00:ec2::254]/ "
      "http://[ff02::1]/ "
      "http://LOCALHOST./ http://app.localhost/";

  assert_all ("'other_sites': 'read'", LANES_VERDICT_DENY, special);
  assert_all ("'rules': [{'url': '*', 'then': 'allow'}]", LANES_VERDICT_DENY, special);
  assert_all ("'other_sites': 'read'", LANES_VERDICT_ALLOW,
              "http://172.32.0.1/ http://100.128.0.1/ http://11.1/ http://[2600::1]/ "
              "http://[64:ff9b::11.0.0.1]/ http://1e100.example/");
  assert_all ("'other_sites': 'read', 'deny': ['11.0.0.1']", LANES_VERDICT_DENY,
              "http://11.1/ http://0xb000001/ http://[::ffff:11.0.0.1]/");
}

static void
test_resolved_addresses (void)
{
  static const struct
  {
    LanesDestination destination;
    const char *address;
    LanesVerdict verdict;
  } cases[] = {
    { { "good.example", 443 }, "11.0.0.2", LANES_VERDICT_ALLOW },
    { { "good.example", 443 }, "11.0.0.1", LANES_VERDICT_DENY },
    { { "good.example", 443 }, "::ffff:11.0.0.1", LANES_VERDICT_DENY },
    { { "good.example", 443 }, "169.254.169.254", LANES_VERDICT_DENY },
    { { "good.example", 443 }, "::ffff:10.0.0.1", LANES_VERDICT_DENY },
    { { "good.example", 3000 }, "127.0.0.1", LANES_VERDICT_DENY },
    { { "port.example", 8443 }, "10.0.0.1", LANES_VERDICT_ALLOW },
    { { "mapped.example", 443 }, "10.0.0.1", LANES_VERDICT_ALLOW },
  };
  g_autoptr (LanesOptions) options =
      make_options (GOOD ", 'deny': ['11.0.0.1']", "map=mapped.example=10.0.0.1:80");
  g_autoptr (LanesPolicy) policy = lanes_policy_new_for_options (options, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GInetAddress) address = g_inet_address_new_from_string (cases[i].address);

      g_assert_cmpint (lanes_decide_address (policy, &cases[i].destination, address).verdict, ==,
                       cases[i].verdict);
    }
}

static void
test_normalize (void)
{
  static const char *const cases[][2] = {
    { "HTTP://me:pw@Good.Example.:80", "http://good.example/" },
    { "https://bücher.example/ä b?q=1#/route é",
      "https://xn--bcher-kva.example/%C3%A4%20b?q=1#/route%20%C3%A9" },
    { "https://a.example\\@b.example/", "https://a.example/@b.example/" },
    { "http://0x7f.1:08080?a\r\nb", "http://127.0.0.1:8080/?a%0D%0Ab" },
    { "file:///etc/passwd" },
    { "javascript:alert(1)" },
    { "chrome://settings" },
    { "data:text/html,a" },
    { "view-source:http://a.example/" },
    { "a.example" },
    { "http://" },
    { "http:///a.example" },
    { "http://a..example/" },
    { "http://a.example../" },
    { "http://a b.example/" },
    { "http://a%2eexample/" },
    { "http://a.example:0/" },
    { "http://a.example:65536/" },
    { "http://a.example:+80/" },
    { "http://1.2.3.4.5/" },
    { "http://256.0.0.1/" },
    { "http://09.0.0.1/" },
    { "http://[::1/" },
    { "http://::1/" },
    { "http://[fe80::1%25lo]/" },
    { "http://a／b.example/" },
    { "http://\xff.example/" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *url = lanes_gate_normalize_url (cases[i][0], &error);

      g_assert_cmpstr (url, ==, cases[i][1]);
      g_assert_true (url != NULL || g_error_matches (error, LANES_ERROR, LANES_ERROR_INVALID));
    }
}

/* The browser is given the normalized address, and the proxy parses what the browser makes of it.
 */
static void
test_normalizing_is_stable (void)
{
  static const char *const pieces[] = { "a", "B",  "0",   "1", "0x", "7f", ".", ".",
                                        ":", "80", "@",   "/", "\\", "?",  "#", "[",
                                        "]", "::", "%2e", "ß", "。", " ",  "-", "ffff" };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint n_valid = 0;

  for (guint i = 0; i < 50000; i++)
    {
      g_autoptr (GString) text = g_string_new ("https://");
      g_autofree char *once = NULL;
      g_autofree char *twice = NULL;

      for (int n = g_rand_int_range (random, 1, 9); n > 0; n--)
        g_string_append (text, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
      if ((once = lanes_gate_normalize_url (text->str, NULL)) == NULL)
        continue;
      twice = lanes_gate_normalize_url (once, NULL);
      g_assert_cmpstr (twice, ==, once);
      n_valid++;
    }
  g_assert_cmpuint (n_valid, >, 5000);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/gate/destination/userinfo-is-not-the-host", test_userinfo);
  lanes_test_add ("/gate/destination/only-whole-names-match", test_whole_names);
  lanes_test_add ("/gate/destination/international-names-have-one-spelling",
                  test_international_names);
  lanes_test_add ("/gate/destination/other-ports-must-be-named", test_ports);
  lanes_test_add ("/gate/destination/wildcards-stop-at-public-suffixes", test_public_suffixes);
  lanes_test_add ("/gate/destination/special-addresses-in-any-spelling", test_special_addresses);
  lanes_test_add ("/gate/destination/resolved-addresses-are-checked", test_resolved_addresses);
  lanes_test_add ("/gate/url/only-clear-web-addresses", test_normalize);
  lanes_test_add ("/gate/url/normalizing-is-stable", test_normalizing_is_stable);
  return lanes_test_run ();
}
