/* The state of a proxy and of each connection that it serves. */
#pragma once

#include "lanes-gate-traffic.h"
#include "lanes-http-message.h"
#include "lanes-proxy.h"
#include "lanes-rate.h"
#include "lanes-upstream.h"

struct _LanesProxy
{
  GObject parent_instance;
  LanesGate *gate;
  LanesAuthority *authority;
  gnutls_certificate_credentials_t trust[3]; /* the host's, those of --trust-ca, and NULL */
  GQueue connections;
  LanesRate rate;
  gboolean closed;
  guint n_in_flight;
  guint64 spooled;
};

typedef struct
{
  GList link;
  LanesProxy *proxy;
  GCancellable *cancellable; /* cuts both ends */
  LanesPeer *client;
  LanesUpstream *upstream; /* the last one used, or NULL */

  LanesDestination connected; /* what CONNECT named; its port is 0 before that */
  gboolean secure;
  const LanesDestination *passing; /* where an allowed request is going right now, or NULL */
} LanesConnection;

/* lanes-proxy.c */
void lanes_proxy_add_in_flight (LanesProxy *self, int change);

/* lanes-proxy-exchange.c: one request and its response. TRUE if another can follow. */
LANES_SUSPENDS gboolean lanes_connection_exchange (LanesConnection *self, LanesMessage *head);

/* lanes-proxy-tunnel.c */
LANES_SUSPENDS void lanes_connection_tunnel (LanesConnection *self, const LanesMessage *connect);

/* Copies both ways between the client and the upstream, until either ends. */
LANES_SUSPENDS void lanes_connection_relay (LanesConnection *self);

/* lanes-proxy-reply.c: the proxy's own answers. @request may be NULL. Both end the connection. */
LANES_SUSPENDS void
lanes_connection_refuse (LanesConnection *self, const LanesRequest *request, const GError *error);

/* The site at which a guest that does not trust the authority can fetch it and prove that it does.
 */
#define LANES_OWN_HOST "lanes.invalid"
LANES_SUSPENDS void lanes_connection_serve_own (LanesConnection *self, const LanesRequest *request);
