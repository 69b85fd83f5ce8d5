#include "lanes-mask.h"
#include "lanes-units.h"
#include "proxy-fixture.h"

#define OK "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
#define GET_AT(host) "GET http://" host "/ HTTP/1.1\r\nHost: " host "\r\n\r\n"
#define GET_IN(host) "GET / HTTP/1.1\r\nHost: " host "\r\n\r\n"
#define POST_SHOP "POST http://shop.test/ HTTP/1.1\r\nHost: shop.test\r\n"
#define PURCHASE "POST /checkout HTTP/1.1\r\nHost: shop.test\r\nContent-Length: 6\r\n\r\nitem=1"
#define SECRET_POLICY                                                                              \
  "'allow': ['shop.test', 'other.test'], 'secrets': [{'name': 'TOKEN', 'hosts': ['shop.test']}]"
#define WITH_TOKEN(host, token)                                                                    \
  "GET / HTTP/1.1\r\nHost: " host "\r\nAuthorization: Bearer " token "\r\n"

static void
answer (LanesPeer *server, LanesPeer *client)
{
  say (server, OK);
  expect (client, OK);
}

static void
skip_head (LanesPeer *peer)
{
  g_free (read_through (peer, "\r\n\r\n"));
}

static void
test_writes_out_what_it_parsed (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client, *server;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_client (&f, "POST http://me@SHOP.test.:80/a//b/../c?d=%2f HTTP/1.1\r\nHost: "
                           "Shop.Test\r\nProxy-Connection: keep-alive\r\nConnection: "
                           "X-Hop\r\nX-Original-URL: /admin\r\nX-Hop: 1\r\nX-Kept:  2 "
                           "\r\nX-Empty:\r\nTransfer-Encoding: "
                           "chunked\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nX-Trailer: 3\r\n\r\n");
  server = accept_server (&f);
  expect (server, "POST /a//b/../c?d=%2f HTTP/1.1\r\nHost: shop.test\r\nX-Kept: 2\r\nX-Empty: "
                  "\r\nContent-Length: 3\r\n\r\nabc");
  g_assert_cmpuint (lanes_proxy_count_in_flight (f.proxy), ==, 1);
  answer (server, client);
  g_assert_cmpuint (lanes_proxy_count_in_flight (f.proxy), ==, 0);
}

static void
test_keeps_connections (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client, *server;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_tls_client (&f, "shop.test");
  say (client,
       "HEAD / HTTP/1.1\r\nHost: shop.test\r\n\r\n" GET_IN ("shop.test") GET_IN ("shop.test"));
  server = accept_tls_server (&f, f.server_authority, "shop.test");
  skip_head (server);
  say (server, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\nAlt-Svc: h3=\":443\"\r\n\r\n");
  expect (client, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n");
  expect (server, GET_IN ("shop.test"));
  say (server, "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 304 Not Modified\r\n\r\n");
  expect (client, "HTTP/1.1 304 Not Modified\r\n\r\n");
  expect (server, GET_IN ("shop.test"));
  answer (server, client);
  g_assert_cmpuint (f.n_accepted, ==, 1);
}

static void
test_refuses_ambiguity (void)
{
  static const char *const requests[] = {
    POST_SHOP "Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    POST_SHOP "Transfer-Encoding: chunked\r\nContent-Length: 3\r\n\r\n0\r\n\r\n",
    POST_SHOP "Content-Length: 1\r\nContent-Length: 1\r\n\r\na",
    POST_SHOP "Content-Length: +1\r\n\r\na",
    POST_SHOP "Content-Length: 1, 1\r\n\r\na",
    POST_SHOP "Content-Length : 1\r\n\r\na",
    POST_SHOP "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
    POST_SHOP "Transfer-Encoding: identity\r\n\r\n",
    POST_SHOP "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    POST_SHOP "Transfer-Encoding: chunked\r\n\r\nzz\r\n",
    POST_SHOP "Transfer-Encoding: chunked\r\n\r\n1\r\nabc\r\n0\r\n\r\n",
    POST_SHOP "Host: shop.test\r\n\r\n",
    POST_SHOP "X-A: 1\rX-B: 2\r\n\r\n",
    POST_SHOP "Content-Type: a/b\r\nContent-Type: c/d\r\n\r\n",
    "POST http://shop.test/ HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    "GET http://shop.test/ HTTP/1.1\r\nHost: other.test\r\n\r\n",
    "GET http://shop.test/ HTTP/1.1\r\n\r\n",
    "GET http://shop.test/ HTTP/2.0\r\nHost: shop.test\r\n\r\n",
    "GET ftp://shop.test/ HTTP/1.1\r\nHost: shop.test\r\n\r\n",
    "TRACE http://shop.test/ HTTP/1.1\r\nHost: shop.test\r\n\r\n",
    GET_IN ("shop.test"),
    "CONNECT shop.test:80 HTTP/1.1\r\n\r\n" GET_IN ("other.test"),
    "CONNECT shop.test:80 HTTP/1.1\r\n\r\n" GET_AT ("other.test"),
    "CONNECT shop.test:80 HTTP/1.1\r\n\r\nCONNECT other.test:80 HTTP/1.1\r\n\r\n",
    "CONNECT shop.test:80 HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc",
    "SSH-2.0-OpenSSH\r\n",
  };
  g_auto (ProxyFixture) f = { 0 };
  g_autofree char *filler = g_strnfill (400 * LANES_KB, 'a');
  g_autofree char *huge = g_strconcat (POST_SHOP "X-Large: ", filler, "\r\n\r\n", NULL);

  proxy_fixture_init (&f, NULL, "allow=shop.test allow=other.test");
  for (gsize i = 0; i < G_N_ELEMENTS (requests); i++)
    {
      g_test_message ("Request %zu", i);
      expect_refusal (new_client (&f, requests[i]), "400", "");
    }
  expect_refusal (new_client (&f, huge), "400", "256 KB");
  expect_refusal (new_client (&f, POST_SHOP "Content-Length: 5000000000\r\n\r\n"), "413", "4 GB");
  g_assert_cmpuint (f.n_accepted, ==, 0);
}

static void
test_holds_and_sends_once (void)
{
  g_auto (ProxyFixture) f = { 0 };
  g_autoptr (LanesApproval) approval = NULL;
  LanesPeer *client, *server;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_tls_client (&f, "shop.test");
  say (client, PURCHASE);
  approval = gate_fixture_await_card (&f.lane);
  assert_contains (lanes_approval_get_card (approval)->detail,
                   "POST https://shop.test/checkout\n\nitem=1");
  g_assert_cmpuint (f.n_accepted, ==, 0);

  gate_fixture_allow (&f.lane, LANES_SCOPE_ONCE);
  server = accept_tls_server (&f, f.server_authority, "shop.test");
  expect (server, PURCHASE);
  hang_up (&f, server);
  expect_refusal (client, "502", "shop.test");

  client = new_tls_client (&f, "shop.test");
  say (client, PURCHASE);
  gate_fixture_deny (&f.lane, "Once is enough");
  expect_refusal (client, "403", "Once is enough");
  g_assert_cmpuint (f.n_accepted, ==, 1);
}

static void
test_withdraws_when_sender_gives_up (void)
{
  g_auto (ProxyFixture) f = { 0 };
  g_autoptr (LanesApproval) approval = NULL;
  LanesPeer *client;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_tls_client (&f, "shop.test");
  say (client, PURCHASE);
  approval = gate_fixture_await_card (&f.lane);
  hang_up (&f, client);
  lanes_test_wait_until (lanes_gate_count_held (f.lane.gate) == 0);
  g_assert_cmpint (lanes_approval_get_answer (approval), ==, LANES_ANSWER_WITHDRAWN);
  g_assert_false (lanes_approval_allow (approval, 1, LANES_SCOPE_ONCE, NULL, NULL));
  g_assert_cmpuint (f.n_accepted, ==, 0);
}

/* A whole exchange on another proxy takes longer than anything that the paused one could do. */
static void
let_time_pass (ProxyFixture *f)
{
  g_autoptr (LanesProxy) paused = g_steal_pointer (&f->proxy);
  LanesPeer *client;

  f->proxy = lanes_proxy_new (f->outside.gate, f->authority);
  client = new_tls_client (f, "elsewhere.test");
  say (client, GET_IN ("elsewhere.test"));
  gate_fixture_deny (&f->outside, NULL);
  expect_refusal (client, "403", "");
  g_set_object (&f->proxy, paused);
}

static void
test_passes_nothing_while_paused (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client, *server, *second;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_client (&f, GET_AT ("shop.test"));
  server = accept_server (&f);
  skip_head (server);
  say (server, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\no");
  g_free (read_through (client, "\r\n\r\no"));
  second = new_client (&f, GET_AT ("other.test"));
  g_object_unref (gate_fixture_await_card (&f.lane));

  lanes_gate_set_control (f.lane.gate, LANES_CONTROL_PAUSED);
  say (server, "k");
  gate_fixture_allow (&f.lane, LANES_SCOPE_ONCE);
  let_time_pass (&f);
  g_assert_true (lanes_peer_is_idle (client));
  g_assert_cmpuint (f.n_accepted, ==, 1);

  lanes_gate_set_control (f.lane.gate, LANES_CONTROL_AGENT);
  expect (client, "k");
  server = accept_server (&f);
  expect (server, GET_IN ("other.test"));
  answer (server, second);
}

static void
test_takeover_outlasts_pause (void)
{
  g_auto (ProxyFixture) f = { 0 };
  g_autofree char *history = NULL;
  LanesPeer *client, *server;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_client (&f, "GET http://shop.test/private-path HTTP/1.1\r\n");
  let_time_pass (&f);
  lanes_gate_set_awaits_hand_back (f.lane.gate, TRUE);
  lanes_gate_set_control (f.lane.gate, LANES_CONTROL_PAUSED);
  say (client, "Host: shop.test\r\n\r\n");
  let_time_pass (&f);

  lanes_gate_set_awaits_hand_back (f.lane.gate, FALSE);
  lanes_gate_set_control (f.lane.gate, LANES_CONTROL_AGENT);
  server = accept_server (&f);
  skip_head (server);
  answer (server, client);
  history = gate_fixture_read_history (&f.lane);
  assert_contains (history, "shop.test");
  g_assert_null (strstr (history, "private-path"));
}

static void
test_verifies_server (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_tls_client (&f, "shop.test");
  say (client, GET_IN ("shop.test"));
  expect_end (accept_tls_server (&f, f.server_authority, "other.test"));
  expect_refusal (client, "502", "another name");

  /* The host does not trust even the gate's own authority. */
  client = new_tls_client (&f, "shop.test");
  say (client, GET_IN ("shop.test"));
  expect_end (accept_tls_server (&f, f.authority, "shop.test"));
  expect_refusal (client, "502", "--trust-ca");
}

static void
test_server_name_must_agree (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client;

  proxy_fixture_init (&f, NULL, "allow=shop.test allow=other.test");
  client = new_tunnel (&f, "shop.test:443");
  g_assert_false (lanes_peer_connect_tls (client, "other.test", f.trust, NULL));
  expect_refusal (client, "400", "TLS handshake");
}

static void
test_streams (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client, *server;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_client (&f, GET_AT ("shop.test"));
  server = accept_server (&f);
  skip_head (server);
  say (server, "HTTP/1.0 200 OK\r\n\r\none");
  expect (client, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\none\r\n");
  hang_up (&f, server);
  expect (client, "0\r\n\r\n");

  /* A body that was cut must not look complete. */
  say (client, GET_AT ("shop.test"));
  server = accept_server (&f);
  skip_head (server);
  say (server, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\ntwo\r\n");
  g_free (read_through (client, "two\r\n"));
  hang_up (&f, server);
  expect_end (client);
}

static void
test_large_upload (void)
{
  g_auto (ProxyFixture) f = { 0 };
  g_autoptr (GString) body = g_string_new (NULL);
  LanesPeer *client, *server;
  gsize size;

  for (guint i = 0; body->len < 8000000; i++)
    g_string_append_printf (body, "%07u\n", i);
  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_tls_client (&f, "shop.test");
  say (client, "PUT /file HTTP/1.1\r\nHost: shop.test\r\nExpect: 100-continue\r\nContent-Length: "
               "8000000\r\n\r\n");
  expect (client, "HTTP/1.1 100 Continue\r\n\r\n");
  say (client, body->str);
  gate_fixture_allow (&f.lane, LANES_SCOPE_ONCE);
  server = accept_tls_server (&f, f.server_authority, "shop.test");
  expect (server, "PUT /file HTTP/1.1\r\nHost: shop.test\r\nContent-Length: 8000000\r\n\r\n");
  for (gsize done = 0; done < body->len; done += size)
    {
      const char *data = lanes_peer_peek (server, 1, &size, NULL);

      g_assert_cmpuint (size, >, 0);
      g_assert_cmpmem (data, size, body->str + done, size);
      lanes_peer_consume (server, size);
    }
  answer (server, client);
}

static void
test_websocket_until_blocked (void)
{
  static const char upgrade[] =
      "GET /live HTTP/1.1\r\nHost: shop.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
  static const char switched[] =
      "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nfirst";
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client, *server;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_tunnel (&f, "shop.test:80");
  say (client, upgrade);
  server = accept_server (&f);
  expect (server, upgrade);
  say (server, switched);
  expect (client, switched);
  say (client, "ping");
  expect (server, "ping");

  g_assert_true (lanes_gate_block (f.lane.gate, "shop.test", NULL));
  expect_end (client);
  expect_end (server);
}

static void
test_no_other_upgrade (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client, *server;

  proxy_fixture_init (&f, NULL, "allow=shop.test");
  client = new_client (&f, "GET http://shop.test/ HTTP/1.1\r\nHost: shop.test\r\nConnection: "
                           "Upgrade\r\nUpgrade: h2c\r\n\r\n");
  server = accept_server (&f);
  expect (server, GET_IN ("shop.test"));
  say (server, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n");
  expect_refusal (client, "502", "");
}

static void
test_host_port_on_ipv6 (void)
{
  g_auto (ProxyFixture) f = { 0 };
  g_autoptr (GArray) ports = NULL;
  LanesPeer *client, *server;

  proxy_fixture_init_at (&f, G_SOCKET_FAMILY_IPV6, NULL, "allow=localhost:PORT");
  ports = lanes_gate_dup_host_ports (f.lane.gate);
  g_assert_cmpmem (ports->data, ports->len * sizeof f.port, &f.port, sizeof f.port);
  client = new_client (&f, "CONNECT localhost:PORT HTTP/1.1\r\n\r\n" GET_IN ("127.0.0.1:PORT"));
  skip_head (client);
  server = accept_server (&f);
  expect (server, "GET / HTTP/1.1\r\nHost: 127.0.0.1:");
  answer (server, client);
}

static void
test_denied_name_is_not_looked_up (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client;

  proxy_fixture_init (&f, NULL, NULL);
  client = new_tls_client (&f, "c2vjcmv0.evil.test");
  say (client, GET_IN ("c2vjcmv0.evil.test"));
  gate_fixture_deny (&f.lane, NULL);
  expect_refusal (client, "403", "denied");
  g_assert_cmpuint (f.lookups->len, ==, 0);
}

static void
test_name_at_private_address (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client;

  proxy_fixture_init (
      &f, "'other_sites': 'read', 'allow': ['*.wild.test:PORT', 'listed.test:PORT']", NULL);
  expect_refusal (new_client (&f, GET_AT ("rebound.test:PORT")), "403", "private address");
  expect_refusal (new_client (&f, GET_AT ("a.wild.test:PORT")), "403", "private address");
  expect_refusal (new_client (&f, GET_AT ("0x7f.1:PORT")), "403", "private address");
  g_assert_cmpuint (f.n_accepted, ==, 0);

  client = new_client (&f, GET_AT ("listed.test:PORT"));
  answer (accept_server (&f), client);
  g_assert_cmpuint (f.lookups->len, ==, 3);
}

static void
test_upstream_proxy (void)
{
  g_auto (ProxyFixture) f = { 0 };
  g_autofree char *address = NULL;
  g_autofree char *name = NULL;
  LanesPeer *client, *server;

  proxy_fixture_init (&f, NULL, "allow=a.unknown.test allow=rebound.test");
  address = with_port (&f, "http://me:pw@127.0.0.1:PORT");
  g_setenv ("all_proxy", address, TRUE);

  client = new_client (&f, GET_AT ("a.unknown.test"));
  server = accept_server (&f);
  expect (server, "GET http://a.unknown.test/ HTTP/1.1\r\nHost: "
                  "a.unknown.test\r\nProxy-Authorization: Basic bWU6cHc=\r\n\r\n");
  answer (server, client);

  client = new_tls_client (&f, "a.unknown.test");
  say (client, GET_IN ("a.unknown.test"));
  server = accept_server (&f);
  expect (server, "CONNECT a.unknown.test:443 ");
  skip_head (server);
  say (server, "HTTP/1.1 200 OK\r\n\r\n");
  g_assert_true (lanes_peer_accept_tls (
      server, lanes_authority_issue (f.server_authority, "a.unknown.test", NULL), &name, NULL));
  expect (server, GET_IN ("a.unknown.test"));
  answer (server, client);

  expect_refusal (new_client (&f, GET_AT ("rebound.test")), "403", "private address");
  g_unsetenv ("all_proxy");
}

static void
test_tunnel (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client, *server;

  proxy_fixture_init (&f, "'tunnel': ['shop.test:22']", NULL);
  client = new_tunnel (&f, "shop.test:22");
  server = accept_server (&f);
  say (server, "SSH-2.0-server\r\n");
  expect (client, "SSH-2.0-server\r\n");
  say (client, "SSH-2.0-client\r\n");
  expect (server, "SSH-2.0-client\r\n");
  hang_up (&f, server);
  expect_end (client);
}

static void
shake_hands_as_server (gpointer data)
{
  ProxyFixture *f = data;

  say (accept_tls_server (f, f->authority, "shop.test"), "unread");
}

static void
test_destinations_only (void)
{
  g_auto (ProxyFixture) f = { 0 };
  LanesPeer *client;

  proxy_fixture_init (&f, "'extends': 'locked', 'allow': ['shop.test']", NULL);
  lanes_gate_set_destinations_only (f.lane.gate, TRUE);
  lanes_fiber_spawn (shake_hands_as_server, &f, NULL);
  expect (new_tls_client (&f, "shop.test"), "unread");

  g_assert_false (
      lanes_peer_connect_tls (new_tunnel (&f, "other.test:443"), "other.test", f.trust, NULL));
  g_assert_cmpuint (f.n_accepted, ==, 1);
  g_assert_false (
      lanes_peer_connect_tls (new_tunnel (&f, "shop.test:443"), "other.test", f.trust, NULL));
  expect_end (accept_server (&f));

  expect_refusal (new_client (&f, "GET http://lanes.invalid/ca.crt HTTP/1.0\r\n\r\n"), "200",
                  lanes_authority_get_pem (f.authority));
  g_assert_true (lanes_gate_get_destinations_only (f.lane.gate));
  client = new_tls_client (&f, "lanes.invalid");
  say (client, GET_IN ("lanes.invalid"));
  expect_refusal (client, "200", "installed");
  g_assert_false (lanes_gate_get_destinations_only (f.lane.gate));
}

static void
test_secret (void)
{
  g_auto (ProxyFixture) f = { 0 };
  g_autofree char *history = NULL;
  LanesPeer *client, *server;

  proxy_fixture_init (&f, SECRET_POLICY, "secret=TOKEN=hunter2hunter2");
  client = new_tls_client (&f, "shop.test");
  say (client, WITH_TOKEN ("shop.test", "lanes-secret-TOKEN") "Accept-Encoding: gzip\r\n\r\n");
  server = accept_tls_server (&f, f.server_authority, "shop.test");
  expect (server, WITH_TOKEN ("shop.test", "hunter2hunter2") "Accept-Encoding: identity\r\n\r\n");
  say (server, "HTTP/1.1 200 OK\r\nX-Echo: hunter2hunter2\r\nContent-Length: 17\r\n\r\n[hunter2");
  expect (client, "HTTP/1.1 200 OK\r\nX-Echo: **************\r\nContent-Length: 17\r\n\r\n[");
  say (server, "hunter2]h");
  expect (client, "**************]h");

  say (client, GET_IN ("shop.test"));
  skip_head (server);
  say (server, "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 2\r\n\r\nxx");
  expect_refusal (client, "502", "masked");

  client = new_tls_client (&f, "other.test");
  say (client, WITH_TOKEN ("other.test", "lanes-secret-TOKEN") "\r\n");
  expect (accept_tls_server (&f, f.server_authority, "other.test"),
          WITH_TOKEN ("other.test", "lanes-secret-TOKEN") "\r\n");
  history = gate_fixture_read_history (&f.lane);
  assert_contains (history, "other.test");
  g_assert_null (strstr (history, "hunter2"));
}

static void
test_no_secret_in_the_clear (void)
{
  g_auto (ProxyFixture) f = { 0 };
  g_autofree char *address = NULL;
  g_autofree char *head = NULL;

  proxy_fixture_init (
      &f,
      "'allow': ['a.unknown.test'], 'secrets': [{'name': 'TOKEN', 'hosts': ['a.unknown.test']}]",
      "secret=TOKEN=hunter2");
  address = with_port (&f, "127.0.0.1:PORT");
  g_setenv ("http_proxy", address, TRUE);
  new_client (&f, "CONNECT a.unknown.test:80 HTTP/1.1\r\n\r\n" WITH_TOKEN (
                      "a.unknown.test", "lanes-secret-TOKEN") "\r\n");
  head = read_through (accept_server (&f), "\r\n\r\n");
  assert_contains (head, "Bearer lanes-secret-TOKEN");
  g_unsetenv ("http_proxy");
}

static void
test_mask_at_every_split (void)
{
  static const char text[] = "se secret sesecretsecret secre";

  for (gsize split = 1; split < strlen (text); split++)
    {
      g_autoptr (LanesMask) mask = lanes_mask_new (g_strsplit ("secret", " ", -1));
      g_autoptr (GString) result = g_string_new (NULL);
      const gsize cuts[] = { 0, split, strlen (text), strlen (text) };

      for (gsize i = 0; i < 3; i++)
        {
          g_autoptr (GByteArray) piece = g_byte_array_append (
              g_byte_array_new (), (guint8 *) text + cuts[i], cuts[i + 1] - cuts[i]);

          lanes_mask_filter (mask, piece);
          g_string_append_len (result, (char *) piece->data, piece->len);
        }
      g_assert_cmpstr (result->str, ==, "se ****** se************ secre");
    }
}

static void
test_authority_is_kept (void)
{
  g_autofree char *folder = lanes_test_path ("keys");
  g_autoptr (LanesAuthority) first = lanes_authority_open (folder, NULL);
  g_autoptr (LanesAuthority) second = lanes_authority_open (folder, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (lanes_authority_get_pem (first), ==, lanes_authority_get_pem (second));
  g_assert_null (strstr (lanes_authority_get_pem (first), "PRIVATE"));
  g_free (lanes_test_write_file ("keys/authority.pem", "damaged"));
  g_assert_null (lanes_authority_open (folder, &error));
  assert_contains (error->message, "Remove it");
}

int
main (int argc, char **argv)
{
  static const char *const variables[] = { "http_proxy", "https_proxy", "all_proxy", "no_proxy",
                                           "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY" };

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    g_unsetenv (variables[i]);
  g_setenv ("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/proxy/request/is-written-out-as-parsed", test_writes_out_what_it_parsed);
  lanes_test_add ("/proxy/request/ambiguous-is-refused", test_refuses_ambiguity);
  lanes_test_add ("/proxy/request/connections-are-kept", test_keeps_connections);
  lanes_test_add ("/proxy/request/large-upload-arrives-whole", test_large_upload);
  lanes_test_add ("/proxy/response/streams", test_streams);
  lanes_test_add ("/proxy/hold/sends-exactly-once", test_holds_and_sends_once);
  lanes_test_add ("/proxy/hold/withdrawn-when-sender-gives-up",
                  test_withdraws_when_sender_gives_up);
  lanes_test_add ("/proxy/pause/passes-nothing", test_passes_nothing_while_paused);
  lanes_test_add ("/proxy/pause/keeps-a-takeovers-request-private", test_takeover_outlasts_pause);
  lanes_test_add ("/proxy/tls/server-is-verified", test_verifies_server);
  lanes_test_add ("/proxy/tls/server-name-must-agree", test_server_name_must_agree);
  lanes_test_add ("/proxy/tls/authority-is-kept", test_authority_is_kept);
  lanes_test_add ("/proxy/websocket/passes-until-blocked", test_websocket_until_blocked);
  lanes_test_add ("/proxy/websocket/is-the-only-upgrade", test_no_other_upgrade);
  lanes_test_add ("/proxy/address/host-port-on-ipv6-only", test_host_port_on_ipv6);
  lanes_test_add ("/proxy/address/denied-name-is-not-looked-up", test_denied_name_is_not_looked_up);
  lanes_test_add ("/proxy/address/private-needs-host-and-port", test_name_at_private_address);
  lanes_test_add ("/proxy/address/hosts-own-proxy-is-used", test_upstream_proxy);
  lanes_test_add ("/proxy/tunnel/passes-any-protocol", test_tunnel);
  lanes_test_add ("/proxy/tunnel/destinations-only", test_destinations_only);
  lanes_test_add ("/proxy/secret/is-filled-in-and-masked", test_secret);
  lanes_test_add ("/proxy/secret/never-travels-in-the-clear", test_no_secret_in_the_clear);
  lanes_test_add ("/proxy/secret/is-masked-at-every-split", test_mask_at_every_split);
  return lanes_test_run ();
}
