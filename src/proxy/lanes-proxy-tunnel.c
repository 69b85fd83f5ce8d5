/* Connections whose bytes pass unread: tunnelled hosts, and WebSockets after their handshake. */
#include "lanes-condition.h"
#include "lanes-proxy-private.h"

#define RECORD_HEAD 5
#define HANDSHAKE_HEAD 4
#define SERVER_NAME_EXTENSION 0

typedef struct
{
  LanesConnection *connection;
  gboolean done;
  LanesCondition finished;
} Return;

static LANES_SUSPENDS void
pump (LanesPeer *from, LanesPeer *to)
{
  const char *data;
  gsize size;

  while ((data = lanes_peer_peek (from, 1, &size, NULL)) != NULL && size > 0 &&
         lanes_peer_write (to, data, size, NULL))
    lanes_peer_consume (from, size);
}

static LANES_SUSPENDS void
pump_back (gpointer data)
{
  Return *back = data;

  pump (back->connection->upstream->peer, back->connection->client);
  g_cancellable_cancel (back->connection->cancellable);
  back->done = TRUE;
  lanes_condition_broadcast (&back->finished);
}

static int
check_extension (void *data, unsigned id, const unsigned char *content, unsigned size)
{
  const LanesDestination *connected = data;
  g_autofree char *name = NULL;
  LanesDestination named;

  if (id != SERVER_NAME_EXTENSION)
    return 0;
  /* The length of the list, one type and the length of one name come first. */
  name = g_strndup ((const char *) content + MIN (size, 5), size - MIN (size, 5));
  return strlen (name) + 5 == size &&
                 lanes_destination_parse (&named, name, connected->port, NULL) &&
                 lanes_destination_equal (&named, connected)
             ? 0
             : GNUTLS_E_UNRECOGNIZED_NAME;
}

/* One address often serves many sites, and the name in the handshake chooses among them. */
static LANES_SUSPENDS gboolean
check_server_name (LanesConnection *self)
{
  const guchar *data;
  gsize length;
  gsize size;
  int result;

  if ((data = (const guchar *) lanes_peer_peek (self->client, 1, &size, NULL)) == NULL)
    return FALSE;
  if (data[0] != 0x16)
    return self->connected.port != 443;
  if ((data = (const guchar *) lanes_peer_peek (self->client, RECORD_HEAD, &size, NULL)) == NULL ||
      size < RECORD_HEAD)
    return FALSE;
  length = data[3] << 8 | data[4];
  if (length < HANDSHAKE_HEAD || length > 1 << 14 ||
      (data = (const guchar *) lanes_peer_peek (self->client, RECORD_HEAD + length, &size, NULL)) ==
          NULL ||
      size < RECORD_HEAD + length)
    return FALSE;

  data += RECORD_HEAD;
  if ((gsize) (data[1] << 16 | data[2] << 8 | data[3]) != length - HANDSHAKE_HEAD)
    return FALSE;
  result = gnutls_ext_raw_parse (
      &self->connected, check_extension,
      &(gnutls_datum_t){ (guchar *) data + HANDSHAKE_HEAD, length - HANDSHAKE_HEAD },
      GNUTLS_EXT_RAW_FLAG_TLS_CLIENT_HELLO);
  return result >= 0;
}

static LANES_SUSPENDS void
relay (LanesConnection *self, gboolean checks_name)
{
  Return back = { .connection = self };

  lanes_peer_watch (self->client, FALSE);
  lanes_fiber_spawn (pump_back, &back, NULL);
  if (!checks_name || check_server_name (self))
    pump (self->client, self->upstream->peer);
  g_cancellable_cancel (self->cancellable);
  while (!back.done)
    lanes_condition_wait (&back.finished, NULL, NULL);
}

void
lanes_connection_relay (LanesConnection *self)
{
  relay (self, FALSE);
}

void
lanes_connection_tunnel (LanesConnection *self, const LanesMessage *connect)
{
  g_autoptr (LanesRequest) request = lanes_request_new_tunnel (&self->connected, &connect->headers);
  LanesGate *gate = self->proxy->gate;
  gboolean held;

  g_clear_pointer (&self->upstream, lanes_upstream_free);
  lanes_peer_watch (self->client, TRUE);
  if (!lanes_gate_check_request (gate, request, &held, self->cancellable, NULL) ||
      lanes_gate_is_blocked (gate, &self->connected))
    return;
  self->passing = &self->connected;
  self->upstream = lanes_upstream_open (gate, request, NULL, self->cancellable, NULL);
  if (self->upstream != NULL)
    relay (self, TRUE);
}
