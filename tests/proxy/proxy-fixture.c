#include "proxy-fixture.h"

#include "lanes-deadline.h"
#include "lanes-stream.h"

#define PATIENCE_MS (120 * 1000)

G_DECLARE_FINAL_TYPE (LoopbackResolver, loopback_resolver, LOOPBACK, RESOLVER, GResolver)

struct _LoopbackResolver
{
  GResolver parent_instance;
  GPtrArray *lookups;
};

G_DEFINE_FINAL_TYPE (LoopbackResolver, loopback_resolver, G_TYPE_RESOLVER)

static void
lookup_async (GResolver *resolver,
              const char *name,
              GCancellable *cancellable,
              GAsyncReadyCallback callback,
              gpointer data)
{
  g_autoptr (GTask) task = g_task_new (resolver, cancellable, callback, data);

  g_ptr_array_add (LOOPBACK_RESOLVER (resolver)->lookups, g_strdup (name));
  if (g_str_has_suffix (name, ".unknown.test"))
    g_task_return_new_error (task, G_RESOLVER_ERROR, G_RESOLVER_ERROR_NOT_FOUND, "No such name");
  else
    g_task_return_pointer (task,
                           g_list_append (NULL, g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV4)),
                           (GDestroyNotify) g_resolver_free_addresses);
}

static GList *
lookup_finish (GResolver *resolver, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
loopback_resolver_class_init (LoopbackResolverClass *klass)
{
  G_RESOLVER_CLASS (klass)->lookup_by_name_async = lookup_async;
  G_RESOLVER_CLASS (klass)->lookup_by_name_finish = lookup_finish;
}

static void
loopback_resolver_init (LoopbackResolver *self)
{
}

static gboolean
on_incoming (ProxyFixture *self, GSocketConnection *connection)
{
  g_queue_push_tail (&self->accepted, g_object_ref (connection));
  self->n_accepted++;
  return TRUE;
}

char *
with_port (ProxyFixture *self, const char *text)
{
  g_autofree char *port = g_strdup_printf ("%u", self->port);
  GString *result = g_string_new (text);

  g_string_replace (result, "PORT", port, 0);
  return g_string_free (result, text == NULL);
}

static LANES_SUSPENDS LanesAuthority *
open_authority (const char *name)
{
  g_autofree char *folder = lanes_test_path (name);
  g_autoptr (GError) error = NULL;
  LanesAuthority *authority = lanes_authority_open (folder, &error);

  g_assert_no_error (error);
  return authority;
}

static void
listen_on_loopback (ProxyFixture *self, GSocketFamily family)
{
  g_autoptr (GInetAddress) loopback = g_inet_address_new_loopback (family);
  g_autoptr (GSocketAddress) wanted = g_inet_socket_address_new (loopback, 0);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (GError) error = NULL;

  self->service = g_socket_service_new ();
  g_socket_listener_add_address (G_SOCKET_LISTENER (self->service), wanted, G_SOCKET_TYPE_STREAM,
                                 G_SOCKET_PROTOCOL_TCP, NULL, &bound, &error);
  g_assert_no_error (error);
  self->port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
  g_signal_connect_swapped (self->service, "incoming", G_CALLBACK (on_incoming), self);
}

void
proxy_fixture_init_at (ProxyFixture *self,
                       GSocketFamily family,
                       const char *members,
                       const char *flags)
{
  g_autoptr (LoopbackResolver) resolver = g_object_new (loopback_resolver_get_type (), NULL);
  g_autofree char *ca_file = NULL;
  g_autofree char *all_flags = NULL;
  g_autofree char *real_flags = NULL;
  g_autofree char *real_members = NULL;
  const char *pem;

  resolver->lookups = self->lookups = g_ptr_array_new_with_free_func (g_free);
  g_resolver_set_default (G_RESOLVER (resolver));
  listen_on_loopback (self, family);
  self->peers = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_peer_free);
  self->patience = lanes_deadline_new (NULL, PATIENCE_MS);
  self->authority = open_authority ("gate");
  self->server_authority = open_authority ("server");

  pem = lanes_authority_get_pem (self->authority);
  gnutls_certificate_allocate_credentials (&self->trust[0]);
  gnutls_certificate_set_x509_trust_mem (
      self->trust[0], &(gnutls_datum_t){ (guchar *) pem, strlen (pem) }, GNUTLS_X509_FMT_PEM);

  ca_file =
      lanes_test_write_file ("server-ca.pem", lanes_authority_get_pem (self->server_authority));
  all_flags =
      g_strdup_printf ("map=shop.test=127.0.0.1:PORT map=other.test=127.0.0.1:PORT trust-ca=%s%s%s",
                       ca_file, flags ? " " : "", flags ?: "");
  real_flags = with_port (self, all_flags);
  real_members = with_port (self, members);
  gate_fixture_init (&self->outside, NULL, NULL);
  gate_fixture_init (&self->lane, real_members, real_flags);
  self->proxy = lanes_proxy_new (self->lane.gate, self->authority);
}

void
proxy_fixture_init (ProxyFixture *self, const char *members, const char *flags)
{
  proxy_fixture_init_at (self, G_SOCKET_FAMILY_IPV4, members, flags);
}

void
proxy_fixture_clear (ProxyFixture *self)
{
  /* Each connection holds the proxy, so this also shows that closing leaves none behind. */
  g_object_add_weak_pointer (G_OBJECT (self->proxy), (gpointer *) &self->proxy);
  lanes_proxy_close (self->proxy);
  g_object_unref (self->proxy);
  lanes_test_wait_until (self->proxy == NULL);

  g_ptr_array_unref (self->peers);
  g_socket_service_stop (self->service);
  g_signal_handlers_disconnect_by_data (self->service, self);
  g_object_unref (self->service);
  g_queue_clear_full (&self->accepted, g_object_unref);
  gate_fixture_clear (&self->lane);
  gate_fixture_clear (&self->outside);
  gnutls_certificate_free_credentials (self->trust[0]);
  g_object_unref (self->authority);
  g_object_unref (self->server_authority);
  g_object_unref (self->patience);
  g_ptr_array_unref (self->lookups);
}

static LanesPeer *
add_peer (ProxyFixture *self, GIOStream *stream)
{
  LanesPeer *peer = lanes_peer_new (stream, self->outside.gate, self->patience);

  g_ptr_array_add (self->peers, peer);
  return peer;
}

LanesPeer *
new_client (ProxyFixture *self, const char *text)
{
  int fd;
  g_autoptr (GIOStream) ours = lanes_stream_new_pair (&fd, NULL);
  g_autoptr (GIOStream) theirs = lanes_stream_new_for_socket (fd, NULL);
  g_autofree char *real = with_port (self, text);
  LanesPeer *client = add_peer (self, ours);

  lanes_proxy_serve (self->proxy, theirs);
  /* The proxy may refuse before it has read everything. */
  lanes_peer_write (client, real, strlen (real), NULL);
  return client;
}

LanesPeer *
new_tunnel (ProxyFixture *self, const char *destination)
{
  g_autofree char *text =
      g_strdup_printf ("CONNECT %s HTTP/1.1\r\nHost: %s\r\n\r\n", destination, destination);
  LanesPeer *client = new_client (self, text);

  expect (client, "HTTP/1.1 200 Connection established\r\n\r\n");
  return client;
}

LanesPeer *
new_tls_client (ProxyFixture *self, const char *host)
{
  g_autofree char *destination = g_strconcat (host, ":443", NULL);
  LanesPeer *client = new_tunnel (self, destination);
  g_autoptr (GError) error = NULL;

  lanes_peer_connect_tls (client, host, self->trust, &error);
  g_assert_no_error (error);
  return client;
}

LanesPeer *
accept_server (ProxyFixture *self)
{
  g_autoptr (GIOStream) stream = NULL;

  lanes_test_wait_until (self->accepted.length > 0);
  stream = g_queue_pop_head (&self->accepted);
  return add_peer (self, stream);
}

LanesPeer *
accept_tls_server (ProxyFixture *self, LanesAuthority *authority, const char *host)
{
  LanesPeer *server = accept_server (self);
  g_autoptr (GError) error = NULL;
  g_autofree char *name = NULL;

  lanes_peer_accept_tls (server, lanes_authority_issue (authority, host, NULL), &name, &error);
  g_assert_no_error (error);
  return server;
}

void
hang_up (ProxyFixture *self, LanesPeer *peer)
{
  g_ptr_array_remove (self->peers, peer);
}

void
say (LanesPeer *peer, const char *text)
{
  g_autoptr (GError) error = NULL;

  lanes_peer_write (peer, text, strlen (text), &error);
  g_assert_no_error (error);
}

char *
read_through (LanesPeer *peer, const char *end)
{
  GString *text = g_string_new (NULL);

  while (!g_str_has_suffix (text->str, end))
    {
      gsize size;
      const char *data = lanes_peer_peek (peer, 1, &size, NULL);

      if (data == NULL || size == 0)
        g_assert_cmpstr (text->str, ==, end);
      g_string_append_c (text, *data);
      lanes_peer_consume (peer, 1);
    }
  return g_string_free (text, FALSE);
}

void
expect (LanesPeer *peer, const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *got = NULL;
  gsize size;
  const char *data = lanes_peer_peek (peer, strlen (text), &size, &error);

  g_assert_no_error (error);
  got = g_strndup (data, MIN (size, strlen (text)));
  g_assert_cmpstr (got, ==, text);
  lanes_peer_consume (peer, strlen (text));
}

char *
read_rest (LanesPeer *peer)
{
  g_autoptr (GError) error = NULL;
  GString *text = g_string_new (NULL);
  const char *data;
  gsize size;

  while ((data = lanes_peer_peek (peer, 1, &size, &error)) != NULL && size > 0)
    {
      g_string_append_len (text, data, size);
      lanes_peer_consume (peer, size);
    }
  g_assert_false (lanes_error_is_cancelled (error));
  return g_string_free (text, FALSE);
}

void
expect_refusal (LanesPeer *peer, const char *status, const char *words)
{
  g_autofree char *reply = read_rest (peer);
  g_autofree char *start = g_strconcat ("HTTP/1.1 ", status, NULL);

  assert_contains (reply, start);
  assert_contains (reply, "Server: Lanes");
  assert_contains (reply, words);
}

void
expect_end (LanesPeer *peer)
{
  g_autofree char *rest = read_rest (peer);

  g_assert_cmpstr (rest, ==, "");
}
