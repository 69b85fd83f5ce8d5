#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-proxy-private.h"

#define MAX_CONNECTIONS 256
#define REQUEST_RATE ((LanesRate){ .burst = 5000, .per_second = 200 })
#define TLS_HANDSHAKE_RECORD 0x16

static guint changed_signal;

G_DEFINE_FINAL_TYPE (LanesProxy, lanes_proxy, G_TYPE_OBJECT)

static void
lanes_proxy_finalize (GObject *object)
{
  LanesProxy *self = LANES_PROXY (object);

  g_clear_pointer (&self->trust[1], gnutls_certificate_free_credentials);
  g_object_unref (self->gate);
  g_object_unref (self->authority);
  G_OBJECT_CLASS (lanes_proxy_parent_class)->finalize (object);
}

static void
lanes_proxy_class_init (LanesProxyClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_proxy_finalize;
  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
lanes_proxy_init (LanesProxy *self)
{
  self->rate = REQUEST_RATE;
}

static void
cut_connections (LanesProxy *self)
{
  for (GList *link = self->connections.head; link != NULL; link = link->next)
    {
      LanesConnection *connection = link->data;

      if (self->closed ||
          (connection->passing && lanes_gate_is_blocked (self->gate, connection->passing)))
        g_cancellable_cancel (connection->cancellable);
    }
}

LanesProxy *
lanes_proxy_new (LanesGate *gate, LanesAuthority *authority)
{
  LanesProxy *self = g_object_new (LANES_TYPE_PROXY, NULL);
  const char *pem = lanes_gate_get_trusted_pem (gate);

  self->gate = g_object_ref (gate);
  self->authority = g_object_ref (authority);
  self->trust[0] = lanes_authority_get_system_trust (authority);
  if (*pem != '\0' && gnutls_certificate_allocate_credentials (&self->trust[1]) == 0)
    gnutls_certificate_set_x509_trust_mem (
        self->trust[1], &(gnutls_datum_t){ (guchar *) pem, strlen (pem) }, GNUTLS_X509_FMT_PEM);
  g_signal_connect_object (gate, "changed", G_CALLBACK (cut_connections), self, G_CONNECT_SWAPPED);
  return self;
}

static LANES_SUSPENDS gboolean
end_tls (LanesConnection *self, GError **error)
{
  gnutls_certificate_credentials_t credentials =
      lanes_authority_issue (self->proxy->authority, self->connected.host, error);
  g_autofree char *name = NULL;
  LanesDestination named;

  if (credentials == NULL || !lanes_peer_accept_tls (self->client, credentials, &name, NULL))
    return FALSE;
  self->secure = TRUE;
  if (name != NULL && (!lanes_destination_parse (&named, name, self->connected.port, NULL) ||
                       !lanes_destination_equal (&named, &self->connected)))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The name in the TLS handshake is not the one that CONNECT gave."));
  return TRUE;
}

/* Answers at once, since browsers soon give up on a CONNECT; the requests inside are what is
 * decided. TRUE if those follow. FALSE without an error if there is nothing more to say. */
static LANES_SUSPENDS gboolean
accept_connect (LanesConnection *self, const LanesMessage *head, GError **error)
{
  static const char established[] = "HTTP/1.1 200 Connection established\r\n\r\n";
  LanesGate *gate = self->proxy->gate;
  gboolean is_tls = FALSE;
  const char *first;
  gsize size;

  if (self->connected.port != 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("CONNECT can have no body, and cannot be nested."));
  if (!lanes_destination_parse (&self->connected, head->text->str, 443, error) ||
      !lanes_peer_write (self->client, established, strlen (established), NULL))
    return FALSE;

  /* In a tunnel the server may be the first to speak. */
  if (!lanes_gate_is_tunnelled (gate, &self->connected))
    {
      if ((first = lanes_peer_peek (self->client, 1, &size, NULL)) == NULL)
        return FALSE;
      is_tls = *first == TLS_HANDSHAKE_RECORD;
      if (!is_tls || !lanes_gate_get_destinations_only (gate) ||
          g_str_equal (self->connected.host, LANES_OWN_HOST))
        return !is_tls || end_tls (self, error);
    }
  lanes_connection_tunnel (self, head);
  return FALSE;
}

static LANES_SUSPENDS void
serve (gpointer data)
{
  LanesConnection *self = data;
  g_autoptr (GError) error = NULL;

  for (gboolean open = TRUE; open;)
    {
      g_autoptr (LanesMessage) head = lanes_message_read_request (self->client, &error);

      if (head == NULL || !lanes_rate_pace (&self->proxy->rate, 1, self->cancellable))
        break;
      open = g_str_equal (head->method, "CONNECT") ? accept_connect (self, head, &error)
                                                   : lanes_connection_exchange (self, head);
    }
  if (error != NULL && error->domain == LANES_ERROR)
    lanes_connection_refuse (self, NULL, error);
}

static void
connection_free (gpointer data)
{
  LanesConnection *self = data;

  g_queue_unlink (&self->proxy->connections, &self->link);
  g_clear_pointer (&self->upstream, lanes_upstream_free);
  lanes_peer_free (self->client);
  g_object_unref (self->cancellable);
  g_object_unref (self->proxy);
  g_free (self);
}

void
lanes_proxy_serve (LanesProxy *self, GIOStream *connection)
{
  LanesConnection *served;

  if (self->closed || self->connections.length >= MAX_CONNECTIONS)
    {
      g_io_stream_close_async (connection, G_PRIORITY_DEFAULT, NULL, NULL, NULL);
      return;
    }
  served = g_new0 (LanesConnection, 1);
  served->link.data = served;
  served->proxy = g_object_ref (self);
  served->cancellable = g_cancellable_new ();
  served->client = lanes_peer_new (connection, self->gate, served->cancellable);
  g_queue_push_tail_link (&self->connections, &served->link);
  lanes_fiber_spawn (serve, served, connection_free);
}

void
lanes_proxy_close (LanesProxy *self)
{
  self->closed = TRUE;
  cut_connections (self);
}

void
lanes_proxy_add_in_flight (LanesProxy *self, int change)
{
  self->n_in_flight += change;
  g_signal_emit (self, changed_signal, 0);
}

guint
lanes_proxy_count_in_flight (LanesProxy *self)
{
  return self->n_in_flight;
}
