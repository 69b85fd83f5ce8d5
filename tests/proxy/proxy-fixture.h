/* A proxy between a client and a loopback server, both of which the test plays byte by byte.
 *
 * shop.test and other.test are mapped to the server, and its authority is trusted. In a policy, in
 * flags and in what is sent, PORT stands for its port. No name is ever really looked up.
 */
#pragma once

#include "gate-fixture.h"
#include "lanes-peer.h"
#include "lanes-proxy.h"

typedef struct
{
  GateFixture lane;
  GateFixture outside; /* an open gate for the test's own peers */
  LanesAuthority *authority;
  LanesAuthority *server_authority;
  gnutls_certificate_credentials_t trust[2];
  LanesProxy *proxy;
  GSocketService *service;
  guint16 port;
  GQueue accepted;
  guint n_accepted;
  GPtrArray *peers;
  GCancellable *patience;
  GPtrArray *lookups; /* names that the proxy asked for; each is at 127.0.0.1 */
} ProxyFixture;

LANES_SUSPENDS void proxy_fixture_init (ProxyFixture *self, const char *members, const char *flags);
LANES_SUSPENDS void proxy_fixture_init_at (ProxyFixture *self,
                                           GSocketFamily family,
                                           const char *members,
                                           const char *flags);
LANES_SUSPENDS void proxy_fixture_clear (ProxyFixture *self);

char *with_port (ProxyFixture *self, const char *text);

/* The fixture owns the peers. A new client sends @text at once. */
LANES_SUSPENDS LanesPeer *new_client (ProxyFixture *self, const char *text);
LANES_SUSPENDS LanesPeer *new_tunnel (ProxyFixture *self, const char *destination);
LANES_SUSPENDS LanesPeer *new_tls_client (ProxyFixture *self, const char *host);
LANES_SUSPENDS LanesPeer *accept_server (ProxyFixture *self);
LANES_SUSPENDS LanesPeer *
accept_tls_server (ProxyFixture *self, LanesAuthority *authority, const char *host);
void hang_up (ProxyFixture *self, LanesPeer *peer);

LANES_SUSPENDS void say (LanesPeer *peer, const char *text);

/* Reads exactly @text; up to and including @end; everything that is left. */
LANES_SUSPENDS void expect (LanesPeer *peer, const char *text);
LANES_SUSPENDS char *read_through (LanesPeer *peer, const char *end);
LANES_SUSPENDS char *read_rest (LanesPeer *peer);

/* The proxy's own answer has @status and contains @words, and the connection ends. */
LANES_SUSPENDS void expect_refusal (LanesPeer *peer, const char *status, const char *words);
LANES_SUSPENDS void expect_end (LanesPeer *peer);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ProxyFixture, proxy_fixture_clear)
