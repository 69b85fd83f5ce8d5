#include "lanes-retry.h"

#define FIRST_WAIT_MS 500
#define LONGEST_WAIT_MS 60000
#define LONGEST_ASKED_WAIT_MS (30 * 60000)
#define MAX_FAILURES 8
#define MAX_FAILURES_WHEN_BUSY 20

#define STATUS_TOO_MANY_REQUESTS 429
#define STATUS_OVERLOADED 529

#define TOO_LONG                                                                                   \
  "context_length_exceeded|exceed_context_size|prompt is too long|exceeds the (context "           \
  "window|maximum number of tokens)"
#define OUT_OF_CREDIT                                                                              \
  "insufficient_quota|credit_balance_exhausted|spend_limit_(exceeded|reached)|\"quotaId\":\"[^\"]" \
  "*PerDay"
#define SERVER_CANNOT "requires --jinja|image input is not supported"

const char *
lanes_retry_get_message (JsonObject *body)
{
  return lanes_json_get_string (lanes_json_get_object (body, "error"), "message",
                                lanes_json_get_string (body, "error", ""));
}

static const char *
get_header (SoupMessageHeaders *headers, const char *name)
{
  const char *value = headers != NULL ? soup_message_headers_get_one (headers, name) : NULL;

  return value != NULL ? value : "";
}

/* In milliseconds; not positive if the provider named no wait. */
static double
read_asked_wait (SoupMessageHeaders *headers, JsonObject *body)
{
  JsonArray *details = lanes_json_get_array (lanes_json_get_object (body, "error"), "details");
  const char *after = get_header (headers, "retry-after");
  g_autoptr (GDateTime) date = soup_date_time_new_from_http_string (after);
  double wait = g_ascii_strtod (get_header (headers, "retry-after-ms"), NULL);

  if (wait > 0)
    return wait;
  if (date != NULL)
    return 1000. * (double) g_date_time_to_unix (date) - (double) g_get_real_time () / 1000;
  wait = g_ascii_strtod (after, NULL);
  for (guint i = 0; wait == 0 && i < lanes_json_count (details); i++)
    wait = g_ascii_strtod (
        lanes_json_get_string (lanes_json_object_at (details, i), "retryDelay", ""), NULL);
  return 1000 * wait;
}

static LanesRetryKind
classify (guint status, const char *advice, const char *body)
{
  if (status == SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE || g_regex_match_simple (TOO_LONG, body, 0, 0))
    return LANES_RETRY_SHORTER;
  if (g_regex_match_simple (OUT_OF_CREDIT "|" SERVER_CANNOT, body, 0, 0))
    return LANES_RETRY_UNUSABLE;
  if (*advice != '\0')
    return g_str_equal (advice, "true") ? LANES_RETRY_AGAIN : LANES_RETRY_NEVER;
  if (status <= SOUP_STATUS_OK || status >= SOUP_STATUS_INTERNAL_SERVER_ERROR ||
      status == SOUP_STATUS_REQUEST_TIMEOUT || status == SOUP_STATUS_CONFLICT ||
      status == STATUS_TOO_MANY_REQUESTS)
    return LANES_RETRY_AGAIN;
  return status >= SOUP_STATUS_UNAUTHORIZED && status <= SOUP_STATUS_NOT_FOUND
             ? LANES_RETRY_UNUSABLE
             : LANES_RETRY_NEVER;
}

LanesRetry
lanes_retry_judge (guint status, SoupMessageHeaders *headers, JsonObject *body, guint failures)
{
  g_autofree char *text = body != NULL ? lanes_json_print_object (body) : g_strdup ("");
  gboolean busy = status == STATUS_TOO_MANY_REQUESTS || status == STATUS_OVERLOADED ||
                  status == SOUP_STATUS_SERVICE_UNAVAILABLE;
  double asked = read_asked_wait (headers, body);
  LanesRetry retry = { classify (status, get_header (headers, "x-should-retry"), text) };

  if (retry.kind != LANES_RETRY_AGAIN)
    return retry;
  if (asked > LONGEST_ASKED_WAIT_MS || failures >= (busy ? MAX_FAILURES_WHEN_BUSY : MAX_FAILURES))
    return (LanesRetry){ LANES_RETRY_UNUSABLE };

  retry.wait_ms =
      asked > 0 ? (gint64) asked : MIN ((gint64) FIRST_WAIT_MS << (failures - 1), LONGEST_WAIT_MS);
  retry.shared = busy || asked > 0;
  return retry;
}
