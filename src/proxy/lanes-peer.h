/* One end of a proxied connection, the lane's or the server's: a buffer, and TLS once it starts.
 *
 * This drives GnuTLS itself, because GIO's TLS handshakes on a worker thread, which a lane's
 * channels do not allow and a stalling lane could use up. It writes nothing while the lane is
 * paused.
 */
#pragma once

#include <gnutls/gnutls.h>

#include "lanes-gate.h"

typedef struct _LanesPeer LanesPeer;

/* @stream must be pollable. Every wait ends with @cancellable. Freeing closes the stream. */
LanesPeer *lanes_peer_new (GIOStream *stream, LanesGate *gate, GCancellable *cancellable);
void lanes_peer_free (LanesPeer *self);

/* What has been read and not consumed, after waiting for at least @least bytes. At the end of the
 * stream there may be fewer. NULL on an error. */
LANES_SUSPENDS const char *
lanes_peer_peek (LanesPeer *self, gsize least, gsize *size, GError **error);
void lanes_peer_consume (LanesPeer *self, gsize size);

LANES_SUSPENDS gboolean lanes_peer_write (LanesPeer *self,
                                          const void *data,
                                          gsize size,
                                          GError **error);

/* Whether it is open, with nothing unread. It reads what has arrived, without waiting. */
gboolean lanes_peer_is_idle (LanesPeer *self);

/* While nobody reads: cancels the peer's cancellable if the other end hangs up. */
void lanes_peer_watch (LanesPeer *self, gboolean watch);

/* Starts TLS as the server. Takes @credentials. @name gets the name that the client asked for. */
LANES_SUSPENDS gboolean lanes_peer_accept_tls (LanesPeer *self,
                                               gnutls_certificate_credentials_t credentials,
                                               char **name,
                                               GError **error);

/* Starts TLS as the client, and demands a certificate for @host that one of @trust vouches for.
 * The list ends with NULL, and must outlive the peer. */
LANES_SUSPENDS gboolean lanes_peer_connect_tls (LanesPeer *self,
                                                const char *host,
                                                const gnutls_certificate_credentials_t *trust,
                                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesPeer, lanes_peer_free)
