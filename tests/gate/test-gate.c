#include "gate-fixture.h"

#define CHECKOUT "POST https://shop.test/checkout"
#define OTHER "GET https://other.test/"

/* A request, a command or a click on its way through the gate, in a fiber of its own. */
typedef struct
{
  LanesGate *gate;
  LanesRequest *request;
  const char *command;
  const LanesTarget *target;
  gboolean asked;
  gboolean done;
  GError *error;
} Attempt;

static void
run_attempt (gpointer data)
{
  Attempt *self = data;

  if (self->request != NULL)
    lanes_gate_check_request (self->gate, self->request, &self->asked, NULL, &self->error);
  else if (self->command != NULL)
    lanes_gate_check_command (self->gate, self->command, NULL, &self->error);
  else
    lanes_gate_check_target (self->gate, self->target, &self->asked, NULL, &self->error);
  self->done = TRUE;
}

static Attempt *
start (GateFixture *f, Attempt attempt)
{
  Attempt *self = g_memdup2 (&attempt, sizeof attempt);

  self->gate = f->gate;
  lanes_fiber_spawn (run_attempt, self, NULL);
  return self;
}

static Attempt *
start_request (GateFixture *f, const char *line, const char *headers, const char *body)
{
  return start (f, (Attempt){ .request = make_request (line, headers, body) });
}

/* @refusal is part of the error's message, or NULL if the attempt must pass. */
static void
finish (Attempt *self, const char *refusal)
{
  lanes_test_wait_until (self->done);
  if (refusal == NULL)
    g_assert_no_error (self->error);
  else
    assert_contains (self->error ? self->error->message : "passed", refusal);
  g_clear_pointer (&self->request, lanes_request_free);
  g_clear_error (&self->error);
  g_free (self);
}

static void
assert_passes (GateFixture *f, const char *line, const char *headers, const char *body)
{
  finish (start_request (f, line, headers, body), NULL);
}

static void
assert_asks (GateFixture *f, const char *line, const char *headers, const char *body)
{
  Attempt *attempt = start_request (f, line, headers, body);

  gate_fixture_deny (f, "Not that");
  finish (attempt, "Not that");
}

static void
allow_request (GateFixture *f,
               LanesScope scope,
               const char *line,
               const char *headers,
               const char *body)
{
  Attempt *attempt = start_request (f, line, headers, body);

  gate_fixture_allow (f, scope);
  finish (attempt, NULL);
}

static void
test_once (void)
{
  g_auto (GateFixture) f = { 0 };
  g_autofree char *history = NULL;
  Attempt *first, *twin;

  gate_fixture_init (&f, NULL, "allow=shop.test");
  first = start_request (&f, CHECKOUT, FORM, "card=hunter2");
  twin = start_request (&f, CHECKOUT, FORM, "card=hunter2");
  gate_fixture_allow (&f, LANES_SCOPE_ONCE);
  finish (first, NULL);
  gate_fixture_deny (&f, NULL);
  finish (twin, "The person denied");

  history = gate_fixture_read_history (&f);
  g_assert_true (
      g_regex_match_simple ("\"approval\".*\"allowed\".*\"denied\"", history, G_REGEX_DOTALL, 0));
  assert_contains (history, "body_sha256");
  g_assert_null (strstr (history, "hunter2"));
}

static void
test_card (void)
{
  g_autoptr (LanesRequest) request = make_request (
      CHECKOUT, CHROMIUM FORM "Cookie: id=7\nX-Data: leak\n", "a=1%0Ab+%3D+2&c=%C3%A9");
  g_autofree char *text = lanes_request_describe (request);

  assert_contains (text, CHECKOUT "\nCookie: (4 characters, not shown)\nX-Data: leak\n\na = 1");
  assert_contains (text, "b = 2\nc = é\n");
  g_assert_null (strstr (text, "\nb = 2"));
}

static void
test_scopes (void)
{
  g_auto (GateFixture) f = { 0 };
  g_autoptr (LanesApproval) approval = NULL;
  Attempt *attempt;

  gate_fixture_init (&f, NULL, "allow=shop.test");
  allow_request (&f, LANES_SCOPE_LANE, OTHER, NULL, NULL);
  assert_passes (&f, "POST http://other.test/login", NULL, NULL);
  assert_asks (&f, "GET https://other.test:8443/", NULL, NULL);
  assert_asks (&f, "DELETE https://other.test/", NULL, NULL);

  allow_request (&f, LANES_SCOPE_LANE, "POST https://shop.test/send", FORM, "a=1");
  assert_passes (&f, "POST https://shop.test/send", FORM, "a=2");
  assert_asks (&f, "POST https://shop.test/send", FORM, "cvv=123");
  assert_asks (&f, "POST https://shop.test/mail/send", FORM, "a=1");

  attempt = start_request (&f, CHECKOUT, NULL, NULL);
  approval = gate_fixture_await_card (&f);
  g_assert_false (lanes_approval_allow (approval, 1, LANES_SCOPE_LANE, NULL, NULL));
  lanes_gate_close (f.gate);
  finish (attempt, "ended");
  g_assert_cmpuint (gate_fixture_count_cards (&f), ==, 0);
}

static void
test_grant_hides_no_class (void)
{
  g_auto (GateFixture) f = { 0 };

  gate_fixture_init (&f, "'rules': [{'url': 'shop.test/api', 'then': 'ask', 'class': 'send'}]",
                     "allow=shop.test");
  allow_request (&f, LANES_SCOPE_LANE, "POST https://shop.test/api", FORM, "a=1");
  assert_passes (&f, "POST https://shop.test/api", FORM, "a=2");
  assert_asks (&f, "POST https://shop.test/api", FORM, "action=delete");
  assert_asks (&f, "POST https://shop.test/api", FORM, "_method=PUT");
}

static void
test_run (void)
{
  g_autoptr (LanesGrants) run = lanes_grants_new ();
  g_auto (GateFixture) one = { 0 }, two = { 0 }, stranger = { 0 };
  Attempt *waiting;

  gate_fixture_init (&one, NULL, NULL);
  gate_fixture_init (&two, NULL, NULL);
  gate_fixture_init (&stranger, NULL, NULL);
  lanes_gate_join_run (one.gate, run);
  lanes_gate_join_run (two.gate, run);

  waiting = start_request (&two, OTHER, NULL, NULL);
  g_object_unref (gate_fixture_await_card (&two));
  allow_request (&one, LANES_SCOPE_RUN, OTHER, NULL, NULL);
  finish (waiting, NULL);
  g_assert_cmpuint (gate_fixture_count_cards (&two), ==, 0);
  assert_asks (&stranger, OTHER, NULL, NULL);

  allow_request (&one, LANES_SCOPE_LANE, "GET https://third.test/", NULL, NULL);
  assert_asks (&two, "GET https://third.test/", NULL, NULL);
}

static void
test_visit (void)
{
  g_auto (GateFixture) f = { 0 };
  g_autoptr (LanesRequest) first = make_request (OTHER, NAVIGATION, NULL);
  g_auto (LanesPairs) response = { 0 };
  const char *own = CHROMIUM "Sec-Fetch-Site: same-origin\n";

  gate_fixture_init (&f, NULL, "allow=shop.test");
  allow_request (&f, LANES_SCOPE_ONCE, OTHER, NAVIGATION, NULL);
  lanes_pairs_add (&response, "Location", "/login?next=%2F");
  lanes_gate_note_response (f.gate, first, &response);
  assert_passes (&f, OTHER "login?next=%2F", NAVIGATION, NULL);
  assert_passes (&f, OTHER "style.css", own, NULL);
  assert_asks (&f, "POST https://other.test/pay", own, NULL);
  assert_asks (&f, OTHER "elsewhere", NAVIGATION, NULL);
  assert_asks (&f, OTHER, "Referer: https://other.test/\n", NULL);

  assert_passes (&f, "GET https://shop.test/", NAVIGATION, NULL);
  finish (start_request (&f, OTHER "style.css", own, NULL), "not allowed");
}

static void
test_no_answer_is_no (void)
{
  g_auto (GateFixture) f = { 0 };

  gate_fixture_init (&f, NULL, "ask-timeout=1");
  finish (start_request (&f, OTHER, NULL, NULL), "Nobody answered in time");
  lanes_gate_set_unattended (f.gate, TRUE);
  finish (start_request (&f, OTHER, NULL, NULL), "nobody is there to ask");
}

static void
test_flood (void)
{
  g_auto (GateFixture) f = { 0 };
  g_autoptr (LanesApproval) approval = NULL;
  Attempt *attempts[200];

  gate_fixture_init (&f, NULL, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (attempts); i++)
    {
      g_autofree char *line = g_strdup_printf ("GET https://host-%zu.test/", i);

      attempts[i] = start_request (&f, line, NULL, NULL);
    }
  approval = gate_fixture_await_card (&f);
  lanes_test_wait_until (attempts[199]->done);
  g_assert_cmpuint (gate_fixture_count_cards (&f), ==, 1);
  g_assert_cmpuint (lanes_approval_get_revision (approval), ==, 2);
  g_assert_false (lanes_approval_allow (approval, 1, LANES_SCOPE_ONCE, NULL, NULL));

  gate_fixture_deny (&f, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (attempts); i++)
    finish (attempts[i], i < 64 ? "The person denied" : "Too many");
  g_assert_cmpuint (gate_fixture_count_cards (&f), ==, 0);
}

static void
test_refusals (void)
{
  g_auto (GateFixture) f = { 0 };
  g_auto (GStrv) quiet = NULL, parts = NULL, loud = NULL;
  gboolean denied;

  gate_fixture_init (&f, NULL, NULL);
  finish (start_request (&f, "POST https://accounts.google.com/ListAccounts",
                         CHROMIUM "Origin: https://www.google.com\nSec-Fetch-Site: none\n", NULL),
          "background");
  finish (start_request (&f, "GET http://clients2.google.com/time/1/current", CHROMIUM, NULL),
          "background");
  quiet = lanes_gate_take_refusals (f.gate, &denied);
  g_assert_null (quiet[0]);
  g_assert_cmpuint (lanes_gate_get_site_uses (f.gate)->len, ==, 0);

  finish (start_request (&f, "GET https://ads.test/1", PAGE_FETCH, NULL), "not allowed");
  finish (start_request (&f, "GET https://ads.test/2", PAGE_FETCH, NULL), "not allowed");
  finish (start_request (&f, "GET https://fonts.test/", PAGE_FETCH, NULL), "not allowed");
  parts = lanes_gate_take_refusals (f.gate, &denied);
  assert_contains (parts[0], "blocked: ads.test, fonts.test.");
  g_assert_false (denied);
  g_assert_cmpuint (((LanesSiteUse *) lanes_gate_get_site_uses (f.gate)->pdata[0])->blocked, ==, 2);

  assert_asks (&f, OTHER, NAVIGATION, NULL);
  loud = lanes_gate_take_refusals (f.gate, &denied);
  assert_contains (loud[0], "Not that");
  g_assert_null (loud[1]);
  g_assert_true (denied);
}

static void
test_allow_and_block (void)
{
  g_auto (GateFixture) f = { 0 };
  Attempt *attempt;

  gate_fixture_init (&f, "'deny': ['*.ads.test']", NULL);
  attempt = start_request (&f, OTHER, NULL, NULL);
  g_object_unref (gate_fixture_await_card (&f));
  g_assert_true (lanes_gate_allow (f.gate, "OTHER.test", NULL));
  finish (attempt, NULL);

  attempt = start_request (&f, "DELETE https://other.test/", NULL, NULL);
  g_object_unref (gate_fixture_await_card (&f));
  g_assert_true (lanes_gate_block (f.gate, "other.test", NULL));
  finish (attempt, "blocked");
  g_assert_cmpuint (gate_fixture_count_cards (&f), ==, 0);

  g_assert_true (lanes_gate_allow (f.gate, "other.test", NULL));
  assert_passes (&f, OTHER, NULL, NULL);
  g_assert_false (lanes_gate_allow (f.gate, "one.ads.test", NULL));
}

static void
test_takeover (void)
{
  g_auto (GateFixture) f = { 0 };
  g_autofree char *history = NULL;
  g_auto (GStrv) refusals = NULL;
  Attempt *attempt;

  gate_fixture_init (&f, "'extends': 'read-web'", "allow=shop.test");
  assert_passes (&f, OTHER, NULL, NULL);
  lanes_gate_set_control (f.gate, LANES_CONTROL_HUMAN);
  assert_passes (&f, "POST https://shop.test/private-path", FORM, "a=1");
  attempt = start_request (&f, OTHER "private-path", NAVIGATION, NULL);
  g_object_unref (gate_fixture_await_card (&f));
  lanes_gate_set_control (f.gate, LANES_CONTROL_AGENT);
  gate_fixture_deny (&f, NULL);
  finish (attempt, "denied");

  refusals = lanes_gate_take_refusals (f.gate, NULL);
  g_assert_null (refusals[0]);
  history = gate_fixture_read_history (&f);
  assert_contains (history, "shop.test");
  g_assert_null (strstr (history, "private-path"));
  g_assert_null (strstr (history, "body_sha256"));
  assert_asks (&f, OTHER, NULL, NULL);
}

static void
test_personal_tabs (void)
{
  g_auto (GateFixture) f = { 0 };
  g_autofree char *history = NULL;
  g_auto (GStrv) refusals = NULL;
  Attempt *attempt;

  gate_fixture_init (&f, NULL, "allow=shop.test");
  lanes_gate_set_has_personal_tabs (f.gate, TRUE);
  assert_passes (&f, "GET https://shop.test/private-path", NAVIGATION, NULL);
  assert_passes (&f, "POST https://shop.test/private-path", PAGE_FETCH FORM, "a=1");
  assert_passes (&f, "GET https://shop.test/of-a-program", NULL, NULL);
  attempt = start_request (&f, OTHER "private-path", NAVIGATION, NULL);
  gate_fixture_deny (&f, NULL);
  finish (attempt, "denied");
  lanes_gate_set_has_personal_tabs (f.gate, FALSE);
  assert_passes (&f, "GET https://shop.test/of-the-agent", NAVIGATION, NULL);

  refusals = lanes_gate_take_refusals (f.gate, NULL);
  assert_contains (refusals[0] ?: "", "other.test");
  history = gate_fixture_read_history (&f);
  assert_contains (history, "\"write\":true");
  assert_contains (history, "of-a-program");
  assert_contains (history, "of-the-agent");
  g_assert_null (strstr (history, "private-path"));
  g_assert_null (strstr (history, "body_sha256"));
}

static void
approve_click (GateFixture *f, const LanesTarget *target)
{
  Attempt *attempt = start (f, (Attempt){ .target = target });

  gate_fixture_allow (f, LANES_SCOPE_ONCE);
  finish (attempt, NULL);
}

static void
test_click (void)
{
  const LanesTarget buy = { "button",         "Buy now",
                            { 1, 2, 30, 40 }, "https://shop.test/",
                            "post",           "https://shop.test/checkout",
                            "item=1" };
  LanesTarget swapped = buy;
  g_auto (GateFixture) f = { 0 };

  gate_fixture_init (&f, NULL, "allow=shop.test");
  finish (start (&f, (Attempt){ .target = &(LanesTarget){ "button", "Next" } }), NULL);

  approve_click (&f, &buy);
  assert_asks (&f, CHECKOUT, FORM, "item=1");
  g_assert_true (lanes_gate_confirm_target (f.gate, &buy));
  assert_asks (&f, CHECKOUT, FORM, "item=2");
  assert_asks (&f, CHECKOUT "?express", FORM, "item=1");
  assert_passes (&f, CHECKOUT, FORM, "item=1");
  assert_asks (&f, CHECKOUT, FORM, "item=1");
  g_assert_false (lanes_gate_confirm_target (f.gate, &buy));

  approve_click (&f, &buy);
  swapped.form_body = "item=2";
  g_assert_false (lanes_gate_confirm_target (f.gate, &swapped));
  assert_asks (&f, CHECKOUT, FORM, "item=1");

  swapped.form_url = NULL;
  approve_click (&f, &swapped);
  g_assert_true (lanes_gate_confirm_target (f.gate, &swapped));
  assert_asks (&f, CHECKOUT, FORM, "item=2");
}

static void
test_commands (void)
{
  g_auto (GateFixture) f = { 0 }, strict = { 0 };
  Attempt *attempt;

  gate_fixture_init (&f, "'actions': {'shell': 'ask'}", NULL);
  attempt = start (&f, (Attempt){ .command = "id" });
  gate_fixture_allow (&f, LANES_SCOPE_LANE);
  finish (attempt, NULL);
  finish (start (&f, (Attempt){ .command = "date" }), NULL);
  attempt = start (&f, (Attempt){ .command = "sh Downloads/a" });
  gate_fixture_deny (&f, NULL);
  finish (attempt, "denied");

  gate_fixture_init (&strict, "'actions': {'shell': 'deny'}", NULL);
  finish (start (&strict, (Attempt){ .command = "sh Downloads/a" }), "actions.shell: deny");
}

/* The Authorization and X-Key headers and the body, as they would be sent. */
static void
assert_filled (GateFixture *f,
               const char *line,
               const char *headers,
               const char *body,
               const char *expected)
{
  g_autoptr (LanesRequest) request = make_request (line, headers, body);
  g_autoptr (GBytes) bytes = g_bytes_ref (request->body);
  g_autofree char *got = NULL;

  lanes_secrets_fill (lanes_gate_get_secrets (f->gate), request, &request->headers, &bytes);
  got = g_strdup_printf ("%s|%s|%.*s", lanes_pairs_get (&request->headers, "Authorization") ?: "",
                         lanes_pairs_get (&request->headers, "X-Key") ?: "",
                         (int) g_bytes_get_size (bytes),
                         (const char *) g_bytes_get_data (bytes, NULL) ?: "");
  g_assert_cmpstr (got, ==, expected);
}

static void
test_secret_places (void)
{
  g_auto (GateFixture) f = { 0 };
  g_auto (GStrv) environment = NULL;

  gate_fixture_init (&f,
                     "'extends': 'read-web', 'secrets': [{'name': 'A', 'hosts': ['api.test']}, "
                     "{'name': 'A_B', 'hosts': ['api.test'], 'header': 'X-Key'}, {'name': 'P', "
                     "'hosts': ['shop.test'], 'path': '/login', 'field': 'pw'}]",
                     "secret=A=one secret=A_B=two secret=P=a&\"b");
  environment = lanes_gate_dup_environment (f.gate);
  g_assert_cmpstrv (environment, ((const char *[]){ "A=lanes-secret-A", "A_B=lanes-secret-A_B",
                                                    "P=lanes-secret-P", NULL }));

  assert_filled (&f, "POST https://api.test/",
                 "authorization: Bearer lanes-secret-A\nX-Key: lanes-secret-A_B\n" FORM,
                 "a=lanes-secret-A", "Bearer one|two|a=lanes-secret-A");
  assert_filled (&f, "GET https://api.test/",
                 "Authorization: lanes-secret-A_B\nX-Key: lanes-secret-A\n", NULL,
                 "lanes-secret-A_B|lanes-secret-A|");
  assert_filled (&f, "GET https://api.test/", "Authorization: Basic bWU6bGFuZXMtc2VjcmV0LUE=\n",
                 NULL, "Basic bWU6b25l||");
  assert_filled (&f, "GET https://api.test:8443/", "Authorization: lanes-secret-A\n", NULL,
                 "lanes-secret-A||");
  assert_filled (&f, "POST https://shop.test/login", FORM, "u=lanes-secret-P&pw=lanes-secret-P",
                 "||u=lanes-secret-P&pw=a%26%22b");
  assert_filled (&f, "POST https://shop.test/login", JSON, "{\"pw\": \"lanes-secret-P\"}",
                 "||{\"pw\":\"a&\\\"b\"}");
  assert_filled (&f, "POST https://shop.test/login/../comment", FORM, "pw=lanes-secret-P",
                 "||pw=lanes-secret-P");
  assert_asks (&f, OTHER, NULL, NULL);
}

static gboolean
is_filled (GateFixture *f)
{
  g_autoptr (LanesRequest) request =
      make_request ("GET https://api.test/", "Authorization: lanes-secret-A\n", NULL);

  lanes_secrets_fill (lanes_gate_get_secrets (f->gate), request, &request->headers, &request->body);
  return lanes_pairs_has (&request->headers, "Authorization", "one");
}

static void
test_secret_expires (void)
{
  g_auto (GateFixture) f = { 0 };
  gint64 began = g_get_real_time ();

  gate_fixture_init (&f, "'secrets': [{'name': 'A', 'hosts': ['api.test'], 'expires': '1s'}]",
                     "secret=A=one");
  lanes_test_wait_until (!is_filled (&f));
  g_assert_cmpint (g_get_real_time () - began, >=, G_USEC_PER_SEC);
}

static void
test_provider_key (void)
{
  g_auto (GateFixture) f = { 0 };

  gate_fixture_init (&f, "'writes': 'deny'", NULL);
  g_assert_false (
      lanes_gate_add_secret (f.gate, "KEY", "a\r\nX-Evil: 1", "model.test", "X-Key", NULL));
  g_assert_true (lanes_gate_add_secret (f.gate, "KEY", "one", "model.test", "X-Key", NULL));
  assert_passes (&f, "POST https://model.test/v1/messages", JSON, "{}");
  assert_filled (&f, "GET https://model.test/", "X-Key: lanes-secret-KEY\n", NULL, "|one|");
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/gate/approval/once-is-one-request", test_once);
  lanes_test_add ("/gate/approval/card-shows-what-is-sent", test_card);
  lanes_test_add ("/gate/approval/for-the-lane-is-narrow", test_scopes);
  lanes_test_add ("/gate/approval/grant-hides-no-other-class", test_grant_hides_no_class);
  lanes_test_add ("/gate/approval/for-the-run-answers-its-lanes", test_run);
  lanes_test_add ("/gate/approval/visit-ends-when-the-browser-leaves", test_visit);
  lanes_test_add ("/gate/approval/no-answer-is-no", test_no_answer_is_no);
  lanes_test_add ("/gate/approval/flood-is-one-card", test_flood);
  lanes_test_add ("/gate/approval/click-releases-only-what-it-showed", test_click);
  lanes_test_add ("/gate/approval/commands", test_commands);
  lanes_test_add ("/gate/refusals/as-loud-as-they-matter", test_refusals);
  lanes_test_add ("/gate/change/settles-open-questions", test_allow_and_block);
  lanes_test_add ("/gate/takeover/keeps-destinations-only", test_takeover);
  lanes_test_add ("/gate/takeover/tabs-left-behind-keep-their-urls", test_personal_tabs);
  lanes_test_add ("/gate/secret/only-in-its-places", test_secret_places);
  lanes_test_add ("/gate/secret/expires", test_secret_expires);
  lanes_test_add ("/gate/secret/provider-key-opens-its-host", test_provider_key);
  return lanes_test_run ();
}
