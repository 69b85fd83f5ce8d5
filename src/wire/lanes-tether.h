/* A stream that outlives the connections that carry it. Each byte arrives once and in order,
 * however often the carrier is replaced, so to the wire on top a broken link is only a slow one.
 *
 *   hello  "LANES-TETHER-1\n"  session (8)
 *   frame  bytes received so far (8)  length (4)  payload (length)
 *
 * The near end names the session that it knows, or 0. The far end answers with the same if it has
 * it, and otherwise with a new one. Then each sends an empty frame, which tells the other where to
 * go on from. An empty frame is also the heartbeat. Numbers are big-endian.
 */
#pragma once

#include "lanes-fiber.h"

#define LANES_TYPE_TETHER (lanes_tether_get_type ())
G_DECLARE_FINAL_TYPE (LanesTether, lanes_tether, LANES, TETHER, GObject)

LanesTether *lanes_tether_new (guint64 session, GError **error);

/* 0 for NULL, and for a tether that is closed. */
guint64 lanes_tether_get_session (LanesTether *self);

/* The stream that is carried. The tether owns it. */
GIOStream *lanes_tether_get_stream (LanesTether *self);

/* Uses @carrier until it fails, falls silent or is replaced. A peer that miscounts closes the
 * tether. */
LANES_SUSPENDS void lanes_tether_carry (LanesTether *self, GIOStream *carrier);

void lanes_tether_close (LanesTether *self);

LANES_SUSPENDS gboolean lanes_tether_write_hello (GIOStream *carrier,
                                                  guint64 session,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* Skips what a login script may have printed first. */
LANES_SUSPENDS gboolean lanes_tether_read_hello (GIOStream *carrier,
                                                 guint64 *session,
                                                 GCancellable *cancellable,
                                                 GError **error);
