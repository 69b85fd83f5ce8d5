/* One request: read all of it, put it to the gate, write out what was decided on, relay the answer.
 *
 * A request is written to a server once. Whatever goes wrong after that, it is not sent again.
 */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-mask.h"
#include "lanes-proxy-private.h"
#include "lanes-spool.h"

/* Reading a request of up to this size is not worth a thread. */
#define SMALL_REQUEST 4096

/* A server may close an idle connection just as it is used, and a write cannot be tried again. */
#define MAX_IDLE_FOR_WRITE G_USEC_PER_SEC
#define MAX_IDLE_FOR_READ (30 * G_USEC_PER_SEC)

#define MAX_INTERIM_RESPONSES 100

typedef struct
{
  LanesConnection *connection;
  LanesMessage *head;
  LanesUrl *url; /* until the request takes it */
  LanesSpool *spool;
  LanesRequest *request;
  LanesMask *mask;
  LanesMessage *response;
  gboolean held;
  gboolean reused;
} Exchange;

static void
exchange_clear (Exchange *self)
{
  self->connection->passing = NULL;
  lanes_peer_watch (self->connection->client, FALSE);
  g_clear_pointer (&self->url, lanes_url_free);
  g_clear_pointer (&self->request, lanes_request_free);
  g_clear_pointer (&self->spool, lanes_spool_free);
  g_clear_pointer (&self->mask, lanes_mask_free);
  g_clear_pointer (&self->response, lanes_message_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Exchange, exchange_clear)

/* CONNECT, the request line and the Host header must all name the same place. */
static gboolean
read_url (Exchange *self, GError **error)
{
  const LanesConnection *connection = self->connection;
  const char *target = self->head->text->str;
  const char *host = lanes_pairs_get (&self->head->headers, "Host");
  gboolean is_inside = connection->connected.port != 0;
  LanesDestination named;

  if (self->head->text->len > LANES_URL_MAX)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("An address can have at most %d characters."),
                       LANES_URL_MAX);
  if (is_inside && *target == '/')
    self->url = lanes_url_new (connection->secure, &connection->connected, target);
  else if ((self->url = lanes_url_parse (target, error)) == NULL)
    return FALSE;

  named = self->url->destination;
  if (host != NULL && !lanes_destination_parse (&named, host, self->url->secure ? 443 : 80, error))
    return FALSE;
  if (lanes_pairs_count (&self->head->headers, "Host") > 1 || (host == NULL && !self->head->is_old))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A request must have exactly one Host header."));
  if (!lanes_destination_equal (&named, &self->url->destination) ||
      (is_inside && !lanes_destination_equal (&named, &connection->connected)))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The Host header is not the host that the request was sent to."));
  self->url->destination = named;
  return TRUE;
}

static gboolean
make_request (gpointer data, GError **error)
{
  Exchange *self = data;

  self->request = lanes_request_new (self->head->method, g_steal_pointer (&self->url),
                                     &self->head->headers, lanes_spool_get_bytes (self->spool));
  return TRUE;
}

static LANES_SUSPENDS gboolean
read_request (Exchange *self, GError **error)
{
  static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
  LanesPairs *headers = &self->head->headers;
  gboolean websocket =
      lanes_pairs_has (headers, "Upgrade", "websocket") && g_str_equal (self->head->method, "GET");

  if (!read_url (self, error))
    return FALSE;
  /* TRACE would hand a filled-in secret back. */
  if (g_str_equal (self->head->method, "TRACE"))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("TRACE is not passed on."));
  if (lanes_pairs_count (headers, "Content-Type") > 1)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A request can have only one Content-Type header."));
  if (lanes_pairs_has (headers, "Expect", "100-continue") &&
      !lanes_peer_write (self->connection->client, go_on, strlen (go_on), error))
    return FALSE;
  if ((self->spool = lanes_spool_read (self->head, &self->connection->proxy->spooled, error)) ==
      NULL)
    return FALSE;

  lanes_message_strip (self->head);
  lanes_pairs_remove (headers, "Host");
  lanes_pairs_remove (headers, "Expect");
  /* Some servers take the path from these, and not from where the gate read it. */
  lanes_pairs_remove (headers, "X-Original-URL");
  lanes_pairs_remove (headers, "X-Rewrite-URL");
  if (websocket)
    {
      lanes_pairs_add (headers, "Connection", "Upgrade");
      lanes_pairs_add (headers, "Upgrade", "websocket");
    }
  if (g_bytes_get_size (lanes_spool_get_bytes (self->spool)) + self->head->text->len >
      SMALL_REQUEST)
    return lanes_await_thread (make_request, self, error);
  return make_request (self, error);
}

static gboolean
can_reuse (Exchange *self, LanesUpstream *upstream)
{
  const LanesUrl *url = self->request->url;
  gint64 max_idle = lanes_request_is_write (self->request) ? MAX_IDLE_FOR_WRITE : MAX_IDLE_FOR_READ;

  return upstream != NULL && !self->held && !self->request->websocket &&
         upstream->secure == url->secure &&
         lanes_destination_equal (&upstream->destination, &url->destination) &&
         g_get_monotonic_time () - upstream->last_used < max_idle &&
         lanes_peer_is_idle (upstream->peer);
}

static void
set_length (LanesPairs *headers, gsize length)
{
  g_autofree char *text = g_strdup_printf ("%" G_GSIZE_FORMAT, length);

  lanes_pairs_set (headers, "Content-Length", text);
}

static void
fill_in_secrets (Exchange *self, LanesPairs *headers, GBytes **body)
{
  LanesSecrets *secrets = lanes_gate_get_secrets (self->connection->proxy->gate);
  GStrv spellings = lanes_secrets_dup_spellings (secrets, &self->request->url->destination);

  if (self->connection->upstream->is_private)
    lanes_secrets_fill (secrets, self->request, headers, body);
  if (spellings == NULL)
    return;
  self->mask = lanes_mask_new (spellings);
  lanes_pairs_set (headers, "Accept-Encoding", "identity");
}

static LANES_SUSPENDS gboolean
write_request (Exchange *self, GError **error)
{
  const LanesRequest *request = self->request;
  LanesUpstream *upstream = self->connection->upstream;
  g_autofree char *target =
      upstream->wants_url ? lanes_url_to_string (request->url) : g_strdup (request->url->target);
  g_autofree char *line = g_strdup_printf ("%s %s HTTP/1.1", request->method, target);
  g_autoptr (GBytes) body = g_bytes_ref (request->body);
  g_auto (LanesPairs) headers = { 0 };

  /* The last moment at which the sender can still have given up. */
  if (!lanes_gate_wait_open (self->connection->proxy->gate, self->connection->cancellable, error))
    return FALSE;
  lanes_peer_watch (self->connection->client, TRUE);

  lanes_pairs_take (&headers, g_strdup ("Host"), lanes_url_dup_authority (request->url));
  for (guint i = 0; i < request->headers.length; i++)
    lanes_pairs_add (&headers, request->headers.items[i].name, request->headers.items[i].value);
  fill_in_secrets (self, &headers, &body);
  if (self->head->length != 0)
    set_length (&headers, g_bytes_get_size (body));
  if (upstream->proxy_login != NULL)
    lanes_pairs_add (&headers, "Proxy-Authorization", upstream->proxy_login);

  if (!lanes_message_write_head (upstream->peer, line, &headers, error))
    return FALSE;
  /* A server may refuse a body and hang up. Its answer is still worth reading. */
  lanes_peer_write (upstream->peer, g_bytes_get_data (body, NULL), g_bytes_get_size (body), NULL);
  return TRUE;
}

static LANES_SUSPENDS gboolean
read_response (Exchange *self, GError **error)
{
  for (guint i = 0; i < MAX_INTERIM_RESPONSES; i++)
    {
      g_clear_pointer (&self->response, lanes_message_free);
      self->response = lanes_message_read_response (self->connection->upstream->peer,
                                                    self->request->method, error);
      if (self->response == NULL)
        return FALSE;
      if (self->response->status == 101 && !self->request->websocket)
        break;
      if (self->response->status >= 200 || self->response->status == 101)
        return TRUE;
    }
  return lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("The server did not answer the request that it was sent."));
}

static LANES_SUSPENDS gboolean
send_on (Exchange *self, GError **error)
{
  LanesConnection *connection = self->connection;
  LanesProxy *proxy = connection->proxy;
  const LanesPairs *headers;

  self->reused = can_reuse (self, connection->upstream);
  if (!self->reused)
    {
      g_clear_pointer (&connection->upstream, lanes_upstream_free);
      connection->upstream = lanes_upstream_open (proxy->gate, self->request, proxy->trust,
                                                  connection->cancellable, error);
    }
  if (connection->upstream == NULL || !write_request (self, error) || !read_response (self, error))
    return FALSE;

  headers = &self->response->headers;
  if (self->mask != NULL && self->response->length != 0 &&
      lanes_pairs_get (headers, "Content-Encoding") &&
      !lanes_pairs_has (headers, "Content-Encoding", "identity"))
    return lanes_fail (
        error, LANES_ERROR_FAILED,
        _ ("The server compressed its answer unasked, so a secret in it could not be masked."));
  return TRUE;
}

static LANES_SUSPENDS gboolean
write_response_head (Exchange *self, gboolean chunked)
{
  LanesMessage *response = self->response;
  LanesPairs *headers = &response->headers;
  g_autofree char *line =
      g_strdup_printf ("HTTP/1.1 %03u %s", response->status, response->text->str);

  lanes_message_strip (response);
  /* It would send the client to HTTP/3 or to another port, past this connection. */
  lanes_pairs_remove (headers, "Alt-Svc");
  if (self->mask != NULL)
    {
      lanes_mask_apply (self->mask, line, strlen (line));
      for (guint i = 0; i < headers->length; i++)
        lanes_mask_apply (self->mask, headers->items[i].value, strlen (headers->items[i].value));
    }
  lanes_gate_note_response (self->connection->proxy->gate, self->request, headers);

  if (response->status == 101)
    {
      lanes_pairs_add (headers, "Connection", "Upgrade");
      lanes_pairs_add (headers, "Upgrade", "websocket");
    }
  else if (!self->head->keep_alive)
    lanes_pairs_add (headers, "Connection", "close");
  if (chunked)
    lanes_pairs_add (headers, "Transfer-Encoding", "chunked");
  return lanes_message_write_head (self->connection->client, line, headers, NULL);
}

static void
frame_as_chunk (GByteArray *piece, gboolean is_last)
{
  g_autofree char *size = g_strdup_printf ("%x\r\n", piece->len);

  if (piece->len > 0)
    {
      g_byte_array_prepend (piece, (guint8 *) size, strlen (size));
      g_byte_array_append (piece, (const guint8 *) "\r\n", 2);
    }
  if (is_last)
    g_byte_array_append (piece, (const guint8 *) "0\r\n\r\n", 5);
}

static LANES_SUSPENDS gboolean
relay_response (Exchange *self)
{
  gboolean chunked = self->response->length < 0 && !self->head->is_old;

  if (!write_response_head (self, chunked))
    return FALSE;
  for (gboolean is_last = FALSE; !is_last;)
    {
      GByteArray *piece = lanes_message_read_body (self->response, NULL);

      if (piece == NULL)
        return FALSE;
      is_last = piece->len == 0;
      if (self->mask != NULL)
        lanes_mask_filter (self->mask, piece);
      if (chunked)
        frame_as_chunk (piece, is_last);
      if (!lanes_peer_write (self->connection->client, piece->data, piece->len, NULL))
        return FALSE;
    }
  return TRUE;
}

static LANES_SUSPENDS gboolean
decide_and_send (Exchange *self, GError **error)
{
  LanesConnection *connection = self->connection;
  LanesGate *gate = connection->proxy->gate;
  gboolean answered;

  lanes_peer_watch (connection->client, TRUE);
  lanes_gate_note_sender (gate, self->request);
  if (!lanes_gate_wait_open (gate, connection->cancellable, error) ||
      !lanes_gate_check_request (gate, self->request, &self->held, connection->cancellable, error))
    return FALSE;

  /* The site may have been blocked while the verdict was being recorded. */
  connection->passing = &self->request->url->destination;
  if (lanes_gate_is_blocked (gate, connection->passing))
    g_cancellable_cancel (connection->cancellable);

  lanes_proxy_add_in_flight (connection->proxy, 1);
  answered = send_on (self, error);
  lanes_proxy_add_in_flight (connection->proxy, -1);
  return answered;
}

gboolean
lanes_connection_exchange (LanesConnection *self, LanesMessage *head)
{
  g_auto (Exchange) exchange = { .connection = self, .head = head };
  g_autoptr (GError) error = NULL;

  if (read_request (&exchange, &error) &&
      g_str_equal (exchange.request->url->destination.host, LANES_OWN_HOST))
    {
      lanes_connection_serve_own (self, exchange.request);
      return FALSE;
    }
  if (error != NULL || !decide_and_send (&exchange, &error))
    {
      /* Clients try a read again when a used connection closes, and get a fresh one that way. */
      if (!exchange.reused || lanes_request_is_write (exchange.request) ||
          error->domain != G_IO_ERROR)
        lanes_connection_refuse (self, exchange.request, error);
      return FALSE;
    }

  if (!relay_response (&exchange))
    {
      g_cancellable_cancel (self->cancellable);
      return FALSE;
    }
  if (exchange.response->status == 101)
    {
      lanes_connection_relay (self);
      return FALSE;
    }
  self->upstream->last_used = g_get_monotonic_time ();
  if (!exchange.response->keep_alive)
    g_clear_pointer (&self->upstream, lanes_upstream_free);
  return head->keep_alive;
}
