#include "config.h"

#include "lanes-endpoint.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-keyring.h"
#include "lanes-retry.h"
#include "lanes-stream.h"
#include "lanes-text.h"
#include "lanes-units.h"

#include <glib/gi18n.h>

#define REQUEST_TIME_LIMIT_MS (10 * 60000)
#define MAX_REPLY_BYTES (8 * LANES_MB)
#define MAX_CONNECTIONS 1000
#define MAX_COMPLAINT_CHARS 400
#define MAX_JITTER_MS 500

/* A server that has never answered is more likely a wrong address than a passing fault. */
#define MAX_FAILURES_UNREACHED 3

struct _LanesEndpoint
{
  GObject parent_instance;
  const LanesProvider *provider;
  SoupSession *session;
  char *host;
  char *url; /* up to the version, without a final slash */
  char *key;
  char *account; /* stands for the server, the key and the model */
  gboolean reached;
};

G_DEFINE_FINAL_TYPE (LanesEndpoint, lanes_endpoint, G_TYPE_OBJECT)

/* For each account that was told to wait, the monotonic time until which it does. */
static GHashTable *busy_until;

static void
lanes_endpoint_finalize (GObject *object)
{
  LanesEndpoint *self = LANES_ENDPOINT (object);

  g_clear_object (&self->session);
  g_free (self->host);
  g_free (self->url);
  g_free (self->key);
  g_free (self->account);
  G_OBJECT_CLASS (lanes_endpoint_parent_class)->finalize (object);
}

static void
lanes_endpoint_class_init (LanesEndpointClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_endpoint_finalize;
  busy_until = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

static void
lanes_endpoint_init (LanesEndpoint *self)
{
}

static const char *
get_variable (GStrv environment, const char *name, const char *fallback)
{
  const char *value = g_environ_getenv (environment, name);

  return value != NULL && *value != '\0' ? value : fallback;
}

GUri *
lanes_provider_locate (const LanesProvider *provider,
                       const char *base_url,
                       GStrv environment,
                       GError **error)
{
  const char *url = base_url != NULL ? base_url
                                     : get_variable (environment, provider->base_url_variable,
                                                     provider->base_url);
  g_autoptr (GUri) uri = g_uri_parse (url, SOUP_HTTP_URI_FLAGS, NULL);

  if (uri != NULL &&
      g_strv_contains ((const char *[]){ "http", "https", NULL }, g_uri_get_scheme (uri)) &&
      g_uri_get_host (uri) != NULL && *g_uri_get_host (uri) != '\0' &&
      g_uri_get_userinfo (uri) == NULL && g_uri_get_query (uri) == NULL &&
      g_uri_get_fragment (uri) == NULL)
    return g_steal_pointer (&uri);

  lanes_fail (
      error, LANES_ERROR_INVALID,
      _ ("%s must be an address such as http://127.0.0.1:11434/v1, without a password or a query."),
      base_url != NULL ? "--base-url" : provider->base_url_variable);
  return NULL;
}

char *
lanes_provider_need_key (const LanesProvider *provider, GStrv environment, GError **error)
{
  const char *name = provider->key_variables[0];
  const char *other = provider->key_variables[1];
  g_autofree char *key = g_strdup (get_variable (
      environment, name, other != NULL ? get_variable (environment, other, NULL) : NULL));

  if (key == NULL)
    key = lanes_keyring_lookup (name, NULL);

  if (key == NULL)
    lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                _ ("There is no key for %1$s. Set %2$s, or keep it in the keyring with “lanes "
                   "secret set %2$s”."),
                provider->name, name);
  else if (!g_regex_match_simple ("\\A[!-~]+\\z", g_strstrip (key), 0, 0))
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("%s has spaces or other characters that no key has. Set it again."), name);
  else
    return g_steal_pointer (&key);
  return NULL;
}

/* The proxy of the command that asked, if it has one. Loopback never goes through it. */
static SoupSession *
create_session (GUri *uri, GStrv environment)
{
  gboolean secure = g_str_equal (g_uri_get_scheme (uri), "https");
  const char *proxy =
      get_variable (environment, secure ? "https_proxy" : "http_proxy",
                    get_variable (environment, secure ? "HTTPS_PROXY" : "HTTP_PROXY", NULL));
  g_autofree char *direct = g_strconcat (
      "localhost,127.0.0.0/8,::1,",
      get_variable (environment, "no_proxy", get_variable (environment, "NO_PROXY", "localhost")),
      NULL);
  g_auto (GStrv) direct_hosts = g_regex_split_simple ("[, ]+", direct, 0, 0);
  g_autoptr (GProxyResolver) resolver = g_simple_proxy_resolver_new (proxy, direct_hosts);

  return soup_session_new_with_options ("proxy-resolver", resolver, "timeout", 0, "max-conns",
                                        MAX_CONNECTIONS, "max-conns-per-host", MAX_CONNECTIONS,
                                        "user-agent", "lanes/" PACKAGE_VERSION, NULL);
}

LanesEndpoint *
lanes_endpoint_new (const LanesProvider *provider,
                    const char *model,
                    const char *base_url,
                    GStrv environment,
                    GError **error)
{
  g_autoptr (GUri) uri = lanes_provider_locate (provider, base_url, environment, error);
  g_autoptr (LanesEndpoint) self = g_object_new (LANES_TYPE_ENDPOINT, NULL);
  g_autofree char *account = NULL;
  g_autofree char *base = NULL;

  if (uri == NULL)
    return NULL;

  self->key =
      lanes_provider_need_key (provider, environment, provider->key_is_optional ? NULL : error);
  if (self->key == NULL && !provider->key_is_optional)
    return NULL;

  /* Some SDKs take the version of the API as part of the address, and some do not. */
  base = g_uri_to_string (uri);
  if (g_str_has_suffix (base, "/"))
    base[strlen (base) - 1] = '\0';
  self->url = g_strjoin (
      "/", base,
      g_regex_match_simple ("/v\\d", g_uri_get_path (uri), 0, 0) ? NULL : provider->api_version,
      NULL);

  account = g_strjoin (" ", self->url, model, self->key, NULL);
  self->account = g_compute_checksum_for_string (G_CHECKSUM_SHA256, account, -1);
  self->provider = provider;
  self->host = g_strdup (g_uri_get_host (uri));
  self->session = create_session (uri, environment);
  return g_steal_pointer (&self);
}

/* One try. */
typedef struct
{
  SoupMessage *message;
  guint status; /* 0 if the reply did not arrive whole */
  JsonObject *body;
  GError *error;
} Exchange;

static void
exchange_clear (Exchange *self)
{
  g_clear_object (&self->message);
  g_clear_pointer (&self->body, json_object_unref);
  g_clear_error (&self->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Exchange, exchange_clear)

static SoupMessage *
create_message (LanesEndpoint *self, const LanesModelRequest *request, GBytes *body)
{
  g_autofree char *url = g_strjoin ("/", self->url, request->path, NULL);
  g_autofree char *credential = g_strconcat (self->provider->key_prefix, self->key, NULL);
  SoupMessage *message = soup_message_new (SOUP_METHOD_POST, url);
  SoupMessageHeaders *headers = soup_message_get_request_headers (message);

  /* A redirect would take the key along. */
  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  soup_message_set_request_body_from_bytes (message, "application/json", body);
  if (self->key != NULL)
    soup_message_headers_append (headers, self->provider->key_header, credential);
  for (const char *const *header = request->headers; *header != NULL; header += 2)
    soup_message_headers_append (headers, header[0], header[1]);
  return message;
}

LANES_SUSPENDS static gboolean
read_body (GInputStream *stream, GString *text, GCancellable *cancellable, GError **error)
{
  char buffer[8192];
  gssize count;

  while ((count = lanes_stream_read (stream, buffer, sizeof buffer, cancellable, error)) > 0)
    if (g_string_append_len (text, buffer, count)->len > MAX_REPLY_BYTES)
      return lanes_fail (error, LANES_ERROR_FAILED, _ ("The reply is too large."));
  return count == 0;
}

LANES_SUSPENDS static void
exchange_run (Exchange *self, SoupSession *session, GCancellable *cancellable)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, REQUEST_TIME_LIMIT_MS);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GInputStream) stream = NULL;

  soup_session_send_async (session, self->message, G_PRIORITY_DEFAULT, deadline, LANES_AWAIT);
  stream = soup_session_send_finish (session, lanes_await (), &self->error);
  if (stream == NULL)
    {
      lanes_deadline_explain (deadline, &self->error, _ ("There was no reply in time."));
      return;
    }

  if (read_body (stream, text, deadline, &self->error))
    {
      self->status = soup_message_get_status (self->message);
      self->body = lanes_json_parse_object (text->str, (gssize) text->len, NULL);
    }

  /* Dropping a stream that is still open would read it to its end, and block. */
  g_cancellable_cancel (deadline);
  g_input_stream_close_async (stream, G_PRIORITY_DEFAULT, deadline, LANES_AWAIT);
  g_input_stream_close_finish (stream, lanes_await (), NULL);
}

static char *
describe_failure (LanesEndpoint *self, const Exchange *exchange)
{
  g_autoptr (GString) words =
      g_string_new (exchange->error != NULL ? exchange->error->message
                                            : lanes_retry_get_message (exchange->body));
  g_autofree char *shown = NULL;

  if (self->key != NULL)
    g_string_replace (words, self->key, "…", 0);
  shown = lanes_text_line (words->str, MAX_COMPLAINT_CHARS);

  if (exchange->status == 0)
    return g_strdup_printf (_ ("The connection to %s failed: %s"), self->host, shown);
  if (exchange->status == SOUP_STATUS_OK)
    return g_strdup_printf (_ ("%s sent a reply that is not JSON."), self->host);
  if (exchange->status == SOUP_STATUS_UNAUTHORIZED)
    return g_strdup_printf (_ ("%s did not accept the key. Check %s. %s"), self->host,
                            self->provider->key_variables[0], shown);
  return g_strdup_printf (_ ("%s answered with status %u: %s"), self->host, exchange->status,
                          *shown != '\0' ? shown : soup_status_get_phrase (exchange->status));
}

static void
share_wait (LanesEndpoint *self, gint64 milliseconds)
{
  gint64 until = g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND;
  const gint64 *known = g_hash_table_lookup (busy_until, self->account);

  if (known == NULL || *known < until)
    g_hash_table_insert (busy_until, g_strdup (self->account), g_memdup2 (&until, sizeof until));
}

LANES_SUSPENDS static gboolean
wait_while_busy (LanesEndpoint *self, LanesLane *lane, GCancellable *cancellable, GError **error)
{
  const gint64 *until;

  while ((until = g_hash_table_lookup (busy_until, self->account)) != NULL)
    {
      gint64 left = (*until - g_get_monotonic_time ()) / G_TIME_SPAN_MILLISECOND;

      if (left < 0)
        return g_hash_table_remove (busy_until, self->account);

      /* The jitter keeps the lanes from all coming back at once. */
      lanes_lane_set_label (lane, LANES_LABEL_ACTIVITY, _ ("Waiting for the model’s provider"));
      if (!lanes_sleep (left + g_random_int_range (1, MAX_JITTER_MS), cancellable, error))
        return FALSE;
    }
  return TRUE;
}

/* Returns whether to try again. */
LANES_SUSPENDS static gboolean
back_off (LanesEndpoint *self,
          const Exchange *exchange,
          guint failures,
          LanesLane *lane,
          GCancellable *cancellable,
          GError **error)
{
  LanesRetry retry =
      lanes_retry_judge (exchange->status, soup_message_get_response_headers (exchange->message),
                         exchange->body, failures);
  g_autofree char *cause = describe_failure (self, exchange);
  g_autofree char *notice = NULL;

  if (retry.kind == LANES_RETRY_SHORTER)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE, cause);
      return FALSE;
    }
  if (!self->reached && failures >= MAX_FAILURES_UNREACHED)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("%s. Check that the server runs, and its address."), cause);
  if (retry.kind != LANES_RETRY_AGAIN)
    return lanes_fail (
        error, retry.kind == LANES_RETRY_NEVER ? LANES_ERROR_FAILED : LANES_ERROR_UNAVAILABLE, "%s",
        cause);

  notice = g_strdup_printf (_ ("Asking the model again in %.1f s. %s"),
                            (double) retry.wait_ms / 1000, cause);
  lanes_journal_note (lanes_lane_get_journal (lane), LANES_EVENT_NOTICE, notice, NULL);
  if (!retry.shared)
    return lanes_sleep (retry.wait_ms, cancellable, error);
  share_wait (self, retry.wait_ms);
  return TRUE;
}

typedef struct
{
  JsonNode *node;
  GBytes *bytes;
} Printing;

static gboolean
print_body (gpointer data, GError **error)
{
  Printing *printing = data;
  char *text = lanes_json_print (printing->node);

  printing->bytes = g_bytes_new_take (text, strlen (text));
  return TRUE;
}

JsonObject *
lanes_endpoint_send (LanesEndpoint *self,
                     const LanesModelRequest *request,
                     LanesLane *lane,
                     GCancellable *cancellable,
                     GError **error)
{
  Printing printing = { request->body };
  g_autoptr (GBytes) body =
      lanes_await_thread (print_body, &printing, error) ? printing.bytes : NULL;

  for (guint failures = 1; body != NULL && wait_while_busy (self, lane, cancellable, error);
       failures++)
    {
      g_auto (Exchange) exchange = { create_message (self, request, body) };

      exchange_run (&exchange, self->session, cancellable);
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        break;
      self->reached |= soup_message_get_status (exchange.message) != SOUP_STATUS_NONE;
      if (exchange.status == SOUP_STATUS_OK && exchange.body != NULL)
        return g_steal_pointer (&exchange.body);
      if (!back_off (self, &exchange, failures, lane, cancellable, error))
        break;
    }
  return NULL;
}
