/* One opening of a lane's wire: numbered channels over one stream, each with its own flow control.
 *
 * The channels take turns, a frame each, so a download never delays a click. A peer that breaks
 * the rules loses the wire. The wire runs until it is closed by either end; it does not close the
 * stream, since a serial port outlives its openings.
 *
 * Signals:
 *   "channel" (LanesChannel *)  the peer opened a channel; it closes unless a handler keeps it
 *   "closed" ()
 */
#pragma once

#include "lanes-channel.h"
#include "lanes-fiber.h"

/* How many channels the peer may have open. Any more are closed at once. */
#define LANES_WIRE_MAX_CHANNELS 256

#define LANES_TYPE_WIRE (lanes_wire_get_type ())
G_DECLARE_FINAL_TYPE (LanesWire, lanes_wire, LANES, WIRE, GObject)

/* The host's end. Greets until the lane answers, and skips what earlier openings left behind. */
LANES_SUSPENDS LanesWire *
lanes_wire_connect (GIOStream *stream, GCancellable *cancellable, GError **error);

/* The lane's end. @previous, which may be NULL, is the closed wire that last used @stream: the new
 * greeting may be among the bytes that it had already read. */
LANES_SUSPENDS LanesWire *lanes_wire_accept (GIOStream *stream,
                                             LanesWire *previous,
                                             GCancellable *cancellable,
                                             GError **error);

/* On a closed wire, a channel whose reads and writes fail. */
LanesChannel *lanes_wire_open_channel (LanesWire *self);

void lanes_wire_close (LanesWire *self);

/* Returns once the wire is closed and has let go of its stream. */
LANES_SUSPENDS void lanes_wire_wait (LanesWire *self);
