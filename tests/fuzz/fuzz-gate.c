/* Destinations, policies, and what a lane and a server send to the proxy. */
#include "targets.h"

#include "lanes-decision.h"
#include "lanes-policy-format.h"
#include "proxy/lanes-http-message.h"

/* The proxy connects to what it writes out, so that must read back as what was decided on. */
static void
check_destination (const LanesDestination *destination)
{
  g_autofree char *text = lanes_destination_to_string (destination, 0);
  LanesDestination again;

  g_assert_true (lanes_destination_parse (&again, text, 0, NULL));
  g_assert_cmpstr (again.host, ==, destination->host);
  g_assert_cmpuint (again.port, ==, destination->port);
  g_assert_cmpuint (strspn (destination->host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:"), ==,
                    strlen (destination->host));
}

void
fuzz_destinations (GBytes *input)
{
  g_autofree char *text = fuzz_dup_text (input);
  g_autoptr (LanesUrl) url = lanes_url_parse (text, NULL);
  g_autoptr (LanesUrl) again = NULL;
  g_autofree char *written = NULL;
  LanesDestination destination;

  if (lanes_destination_parse (&destination, text, 80, NULL))
    check_destination (&destination);
  if (url == NULL)
    return;

  check_destination (&url->destination);
  for (const char *at = url->target; *at != '\0'; at++)
    g_assert_true (g_ascii_isgraph (*at));
  written = lanes_url_to_string (url);
  again = lanes_url_parse (written, NULL);
  g_assert_nonnull (again);
  g_assert_true (lanes_destination_equal (&again->destination, &url->destination));
  g_assert_cmpstr (again->target, ==, url->target);
  g_free (lanes_url_dup_plain_path (url));
}

static LanesPolicy *
read_policy (GBytes *bytes)
{
  g_autoptr (LanesPolicy) policy = lanes_policy_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesDocument) document = lanes_document_new ("policy.json", bytes, &error);
  const char *parent;

  if (document != NULL && lanes_policy_format_read_head (document, &parent, &error) &&
      lanes_policy_format_apply (document, policy, &error))
    return g_steal_pointer (&policy);
  g_assert_nonnull (strstr (error->message, "policy.json"));
  return NULL;
}

static LanesVerdict
decide (const LanesPolicy *policy, const LanesRequest *request)
{
  LanesDecision decision = lanes_decide (policy, request, (LanesStanding){ 0 });
  g_autofree char *why = lanes_decision_explain (&decision, policy);

  g_assert_nonnull (why);
  return decision.verdict;
}

void
fuzz_policy (GBytes *input)
{
  g_autoptr (LanesPolicy) policy = read_policy (input);
  g_autoptr (LanesRequest) request = NULL;

  if (policy == NULL)
    return;
  request = lanes_request_new (
      "POST", lanes_url_parse ("https://shop.test/checkout?step=last", NULL), NULL, NULL);
  decide (policy, request);
}

/* A peer needs a gate, only to ask whether the lane is paused. */
static LANES_SUSPENDS LanesGate *
get_gate (void)
{
  static LanesGate *gate;

  if (gate == NULL)
    {
      g_autofree char *path = lanes_test_path ("history.db");
      g_autoptr (LanesHistory) history = lanes_history_open (path, NULL);
      g_autoptr (LanesJournal) journal = lanes_journal_new (history, "1", "lane");
      g_autoptr (LanesApprovals) approvals = lanes_approvals_new ();
      g_autoptr (LanesOptions) options = lanes_options_new ();

      gate = lanes_gate_new (options, approvals, journal, NULL);
    }
  return gate;
}

static LANES_SUSPENDS GBytes *
read_whole_body (LanesMessage *message)
{
  g_autoptr (GByteArray) body = g_byte_array_new ();
  GByteArray *piece;

  while ((piece = lanes_message_read_body (message, NULL)) != NULL && piece->len > 0)
    g_byte_array_append (body, piece->data, piece->len);
  if (piece == NULL)
    return NULL;
  g_assert_true (message->length < 0 || message->length == body->len || message->status != 0);
  return g_byte_array_free_to_bytes (g_steal_pointer (&body));
}

/* Whatever a request says, the only site that may pass is the allowed one. */
static void
judge (LanesMessage *message, GBytes *body)
{
  static const char text[] = "{\"version\": 1, \"allow\": [\"shop.test\"], \"other_sites\": "
                             "\"deny\", \"writes\": \"risky\", \"rules\": [{\"url\": "
                             "\"shop.test/a*\", \"fields\": {\"b\": \"c*\"}, \"then\": \"ask\"}]}";
  static LanesPolicy *policy;
  LanesUrl *url = lanes_url_parse (message->text->str, NULL);
  g_autoptr (LanesRequest) request =
      url != NULL ? lanes_request_new (message->method, url, &message->headers, body) : NULL;
  g_autofree char *shown = NULL;

  if (policy == NULL)
    {
      g_autoptr (GBytes) bytes = g_bytes_new_static (text, strlen (text));

      policy = read_policy (bytes);
    }
  if (request == NULL)
    return;

  if (decide (policy, request) != LANES_VERDICT_DENY)
    g_assert_cmpstr (url->destination.host, ==, "shop.test");
  shown = lanes_request_describe (request);
  g_assert_true (g_utf8_validate (shown, -1, NULL));
}

static LANES_SUSPENDS gboolean
read_message (LanesPeer *peer, gboolean is_response)
{
  g_autoptr (LanesMessage) message = is_response ? lanes_message_read_response (peer, "GET", NULL)
                                                 : lanes_message_read_request (peer, NULL);
  g_autoptr (GBytes) body = message != NULL ? read_whole_body (message) : NULL;

  if (body == NULL)
    return FALSE;

  /* The headers are written out again as they are. */
  lanes_message_strip (message);
  for (guint i = 0; i < message->headers.length; i++)
    {
      g_assert_null (strpbrk (message->headers.items[i].name, ":\r\n "));
      g_assert_null (strpbrk (message->headers.items[i].value, "\r\n"));
    }
  if (!is_response)
    judge (message, body);
  return TRUE;
}

void
fuzz_proxy (GBytes *input)
{
  g_autofree char *text = fuzz_dup_text (input);
  g_autoptr (GInputStream) from = g_memory_input_stream_new_from_bytes (input);
  g_autoptr (GOutputStream) to = g_memory_output_stream_new_resizable ();
  g_autoptr (GIOStream) stream = g_simple_io_stream_new (from, to);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (LanesPeer) peer = lanes_peer_new (stream, get_gate (), cancellable);

  while (read_message (peer, g_str_has_prefix (text, "HTTP/")))
    continue;
}
