/* When to ask again, and when an agent counts as stuck. */

#include "lanes-repeats.h"
#include "lanes-retry.h"

typedef struct
{
  const char *name;
  guint status;
  guint failures;
  LanesRetry expected;
  const char *header;
  const char *value;
  const char *body;
} Case;

/* clang-format off */
static const Case cases[] = {
  { "wait-doubles", 500, 3, { LANES_RETRY_AGAIN, 2000 } },
  { "lost-connection", 0, 1, { LANES_RETRY_AGAIN, 500 } },
  { "gives-up", 500, 8, { LANES_RETRY_UNUSABLE } },
  { "busy-is-shared-and-patient", 529, 15, { LANES_RETRY_AGAIN, 60000, TRUE } },
  { "retry-after", 429, 1, { LANES_RETRY_AGAIN, 90000, TRUE }, "Retry-After", "90" },
  { "retry-after-ms", 429, 1, { LANES_RETRY_AGAIN, 20, TRUE }, "retry-after-ms", "20" },
  { "retry-after-nonsense", 429, 1, { LANES_RETRY_AGAIN, 500, TRUE }, "Retry-After", "nan" },
  { "retry-after-a-past-date", 429, 1, { LANES_RETRY_AGAIN, 500, TRUE }, "Retry-After", "Sun, 06 Nov 1994 08:49:37 GMT" },
  { "retry-after-years", 429, 1, { LANES_RETRY_UNUSABLE }, "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT" },
  { "delay-in-the-body", 429, 1, { LANES_RETRY_AGAIN, 34500, TRUE }, .body = "{\"error\":{\"details\":[{},{\"retryDelay\":\"34.5s\"}]}}" },
  { "daily-quota", 429, 1, { LANES_RETRY_UNUSABLE }, .body = "{\"error\":{\"details\":[{\"violations\":[{\"quotaId\":\"RequestsPerDay\"}]}]}}" },
  { "no-credit", 429, 1, { LANES_RETRY_UNUSABLE }, .body = "{\"error\":{\"code\":\"insufficient_quota\"}}" },
  { "no-projector", 500, 1, { LANES_RETRY_UNUSABLE }, .body = "{\"error\":{\"message\":\"image input is not supported\"}}" },
  { "too-long", 400, 1, { LANES_RETRY_SHORTER }, .body = "{\"error\":{\"type\":\"exceed_context_size_error\"}}" },
  { "told-not-to", 500, 1, { LANES_RETRY_NEVER }, "x-should-retry", "false" },
  { "bad-request", 400, 1, { LANES_RETRY_NEVER } },
  { "redirect", 307, 1, { LANES_RETRY_NEVER } },
};
/* clang-format on */

static void
test_judge (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (SoupMessageHeaders) headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_RESPONSE);
  g_autoptr (JsonObject) body =
      test->body != NULL ? lanes_json_parse_object (test->body, -1, NULL) : NULL;
  LanesRetry retry;

  if (test->header != NULL)
    soup_message_headers_append (headers, test->header, test->value);
  retry = lanes_retry_judge (test->status, headers, body, test->failures);
  g_assert_cmpint (retry.kind, ==, test->expected.kind);
  g_assert_cmpint (retry.wait_ms, ==, test->expected.wait_ms);
  g_assert_cmpint (retry.shared, ==, test->expected.shared);
}

/* Each step is a letter for the action and a digit for what was seen. */
static gboolean
is_stuck_after (const char *steps)
{
  LanesRepeats repeats = { 0 };

  for (; *steps != '\0'; steps += 2)
    lanes_repeats_note (&repeats, steps[0], steps[1]);
  return repeats.stuck;
}

static void
test_stuck (void)
{
  g_assert_false (is_stuck_after ("a1a1a1"));
  g_assert_true (is_stuck_after ("a1a1a1a1"));
  g_assert_true (is_stuck_after ("a1b1a1b1a1b1a1"));
  g_assert_true (is_stuck_after ("a1a2a1a2a1a2a1"));
  g_assert_false (is_stuck_after ("a1a2a3a4a5a6a7"));
  g_assert_false (is_stuck_after ("a1b1c1d1e1f1g1"));
  g_assert_true (is_stuck_after ("a1a1a1a1b1"));
  g_assert_false (is_stuck_after ("a1a1a1a1b2"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/agents/retry/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_judge);
    }
  g_test_add_func ("/agents/repeats/stuck-needs-same-action-and-same-screen", test_stuck);
  return g_test_run ();
}
