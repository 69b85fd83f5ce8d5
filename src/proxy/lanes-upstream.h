/* A connection to the server of a request that the gate has allowed.
 *
 * This is the only place where a name is looked up. It connects to the very addresses that the gate
 * has checked, or else through the host's own proxy.
 */
#pragma once

#include "lanes-peer.h"
#include "lanes-request.h"

typedef struct
{
  LanesPeer *peer;
  LanesDestination destination;
  gboolean secure;
  gboolean is_private; /* verified TLS or loopback: fit to carry a secret */
  gboolean wants_url;  /* the peer is an HTTP proxy, which needs whole addresses */
  char *proxy_login;   /* for its Proxy-Authorization header, or NULL */
  gint64 last_used;
} LanesUpstream;

/* Starts TLS with @trust if the request's address is https, unless it is a tunnel. */
LANES_SUSPENDS LanesUpstream *lanes_upstream_open (LanesGate *gate,
                                                   const LanesRequest *request,
                                                   const gnutls_certificate_credentials_t *trust,
                                                   GCancellable *cancellable,
                                                   GError **error);
void lanes_upstream_free (LanesUpstream *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesUpstream, lanes_upstream_free)
