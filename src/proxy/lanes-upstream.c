#include "config.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-gate-traffic.h"
#include "lanes-upstream.h"

#define TIME_LIMIT_MS (60 * 1000)

/* How long one address gets while there are others to try. */
#define ATTEMPT_TIME_LIMIT_MS (5 * 1000)

void
lanes_upstream_free (LanesUpstream *self)
{
  g_clear_pointer (&self->peer, lanes_peer_free);
  g_free (self->proxy_login);
  g_free (self);
}

static const char *
get_variable (const char *name)
{
  g_autofree char *upper = g_ascii_strup (name, -1);
  const char *value = g_getenv (name) ?: g_getenv (upper);

  return value != NULL && *value != '\0' ? value : NULL;
}

/* The usual variables win over the desktop's settings, as they do for git and curl. */
static GProxyResolver *
dup_proxy_resolver (gboolean secure)
{
  const char *proxy =
      get_variable (secure ? "https_proxy" : "http_proxy") ?: get_variable ("all_proxy");
  const char *exceptions = get_variable ("no_proxy") ?: "";
  g_autoptr (GString) uri = NULL;
  g_auto (GStrv) direct = NULL;

  if (proxy == NULL)
    return g_object_ref (g_proxy_resolver_get_default ());
  if (g_str_equal (exceptions, "*"))
    return g_simple_proxy_resolver_new (NULL, NULL);

  uri = g_string_new (proxy);
  if (strstr (proxy, "://") == NULL)
    g_string_prepend (uri, "http://");
  g_string_replace (uri, "socks5h://", "socks5://", 1);
  direct = g_regex_split_simple ("[,\\s]+", exceptions, G_REGEX_RAW, 0);
  return g_simple_proxy_resolver_new (uri->str, *exceptions != '\0' ? direct : NULL);
}

/* The address of the host's proxy for @url, or "direct://". */
static LANES_SUSPENDS char *
find_proxy (const LanesUrl *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (GProxyResolver) resolver = dup_proxy_resolver (url->secure);
  g_autoptr (LanesUrl) origin = lanes_url_new (url->secure, &url->destination, "/");
  g_autofree char *text = lanes_url_to_string (origin);
  g_auto (GStrv) proxies = NULL;

  g_proxy_resolver_lookup_async (resolver, text, cancellable, LANES_AWAIT);
  proxies = g_proxy_resolver_lookup_finish (resolver, lanes_await (), error);
  return proxies ? g_strdup (proxies[0] ?: "direct://") : NULL;
}

static LANES_SUSPENDS GList *
look_up (const char *host, GCancellable *cancellable, GError **error)
{
  g_autoptr (GResolver) resolver = g_resolver_get_default ();

  if (lanes_host_is_localhost (host) || lanes_host_is_below (host, "localhost"))
    {
      GList *addresses = g_list_append (NULL, g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV4));

      return g_list_insert (addresses, g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV6),
                            g_str_equal (host, "::1") ? 0 : 1);
    }
  g_resolver_lookup_by_name_async (resolver, host, cancellable, LANES_AWAIT);
  return g_resolver_lookup_by_name_finish (resolver, lanes_await (), error);
}

/* @proxy is the address of one to tunnel through, or NULL. */
static LANES_SUSPENDS GIOStream *
connect_to (GSocketConnectable *address,
            const char *proxy,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (GProxyResolver) resolver = g_simple_proxy_resolver_new (proxy, NULL);
  g_autoptr (GSocketClient) client = g_object_new (G_TYPE_SOCKET_CLIENT, "enable-proxy",
                                                   proxy != NULL, "proxy-resolver", resolver, NULL);

  g_socket_client_connect_async (client, address, cancellable, LANES_AWAIT);
  return (GIOStream *) g_socket_client_connect_finish (client, lanes_await (), error);
}

static LANES_SUSPENDS GIOStream *
connect_directly (LanesUpstream *self,
                  GList *addresses,
                  guint16 port,
                  GCancellable *cancellable,
                  GError **error)
{
  for (GList *item = addresses; item != NULL; item = item->next)
    {
      g_autoptr (GSocketAddress) address = g_inet_socket_address_new (item->data, port);
      g_autoptr (GCancellable) attempt = lanes_deadline_new (
          cancellable, item->next ? ATTEMPT_TIME_LIMIT_MS : LANES_NO_TIME_LIMIT);
      GIOStream *stream =
          connect_to (G_SOCKET_CONNECTABLE (address), NULL, attempt, item->next ? NULL : error);

      self->is_private = g_inet_address_get_is_loopback (item->data);
      if (stream != NULL)
        return stream;
    }
  return NULL;
}

static LANES_SUSPENDS GIOStream *
connect_by_proxy (LanesUpstream *self,
                  const LanesRequest *request,
                  const char *proxy,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GUri) uri = g_uri_parse (proxy, G_URI_FLAGS_NONE, NULL);
  g_autoptr (GSocketConnectable) address = NULL;

  /* The address may hold a password, so it stays out of the message. */
  if (uri == NULL || g_uri_get_host (uri) == NULL)
    {
      lanes_fail (error, LANES_ERROR_FAILED, _ ("The address of the host’s proxy is not valid."));
      return NULL;
    }

  /* Many proxies refuse to tunnel to any port but 443. */
  self->wants_url = !self->secure && !request->websocket && !lanes_request_is_tunnel (request) &&
                    g_str_equal (g_uri_get_scheme (uri), "http");
  if (!self->wants_url)
    {
      address = g_network_address_new (self->destination.host, self->destination.port);
      return connect_to (address, proxy, cancellable, error);
    }
  if (g_uri_get_userinfo (uri) != NULL)
    {
      g_autofree char *login = g_base64_encode ((const guchar *) g_uri_get_userinfo (uri),
                                                strlen (g_uri_get_userinfo (uri)));

      self->proxy_login = g_strconcat ("Basic ", login, NULL);
    }
  address = g_network_address_new (g_uri_get_host (uri),
                                   g_uri_get_port (uri) > 0 ? g_uri_get_port (uri) : 80);
  return connect_to (address, NULL, cancellable, error);
}

static LANES_SUSPENDS GIOStream *
find_and_connect (LanesUpstream *self,
                  LanesGate *gate,
                  const LanesRequest *request,
                  GCancellable *cancellable,
                  GError **error)
{
  const LanesDestination *map = lanes_gate_find_map (gate, self->destination.host);
  const LanesDestination *place = map ?: &self->destination;
  g_autofree char *proxy = map || lanes_host_is_special (place->host)
                               ? g_strdup ("direct://")
                               : find_proxy (request->url, cancellable, error);
  g_autolist (GInetAddress) addresses = NULL;
  gboolean is_direct;

  if (proxy == NULL)
    return NULL;
  /* Behind a proxy the host often cannot look public names up, and the proxy does it. */
  is_direct = g_str_has_prefix (proxy, "direct:");
  addresses = look_up (place->host, cancellable, is_direct ? error : NULL);
  for (GList *item = addresses; item != NULL; item = item->next)
    if (!lanes_gate_check_address (gate, request, item->data, error))
      return NULL;

  if (is_direct)
    return connect_directly (self, addresses, place->port, cancellable, error);
  return connect_by_proxy (self, request, proxy, cancellable, error);
}

LanesUpstream *
lanes_upstream_open (LanesGate *gate,
                     const LanesRequest *request,
                     const gnutls_certificate_credentials_t *trust,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (LanesUpstream) self = g_new0 (LanesUpstream, 1);
  g_autoptr (GCancellable) deadline = NULL;
  g_autoptr (GIOStream) stream = NULL;

  self->destination = request->url->destination;
  self->secure = request->url->secure;
  if (!lanes_gate_wait_open (gate, cancellable, error))
    return NULL;

  deadline = lanes_deadline_new (cancellable, TIME_LIMIT_MS);
  stream = find_and_connect (self, gate, request, deadline, error);
  if (stream == NULL)
    {
      lanes_deadline_explain (deadline, error,
                              _ ("The server did not accept a connection in time."));
      return NULL;
    }
  self->peer = lanes_peer_new (stream, gate, cancellable);
  if (self->secure && !lanes_request_is_tunnel (request))
    {
      if (!lanes_peer_connect_tls (self->peer, self->destination.host, trust, error))
        return NULL;
      self->is_private = TRUE;
    }
  return g_steal_pointer (&self);
}
