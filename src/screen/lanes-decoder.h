/* One VNC connection, and the lanes-screen process that speaks it.
 *
 * That process may have fallen to the server, so each of its reports is checked, and a wrong one
 * ends the connection. Frames are requested here, and only while someone wants them.
 *
 * To a *far* server, each question would cost a round trip. So while something is going on, fences
 * and requests go out in a steady stream without waiting for their answers, and a caller takes the
 * first answer that is new enough. The stream stops whenever the link falls behind.
 *
 * Signals:
 *   "resized" ()                                there is a new frame, blank until a refresh
 *   "updated" (const LanesRect *, guint count)  these pixels have changed
 *   "cursor" (const LanesCursor *)              the pointer has this shape now
 *   "closed" ()                                 every call fails from now on
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-framebuffer.h"
#include "lanes-screen-protocol.h"

#define LANES_TYPE_DECODER (lanes_decoder_get_type ())
G_DECLARE_FINAL_TYPE (LanesDecoder, lanes_decoder, LANES, DECODER, GObject)

LanesDecoder *lanes_decoder_new (GIOStream *vnc, gboolean is_far, GError **error);
void lanes_decoder_close (LanesDecoder *self);

LanesFramebuffer *lanes_decoder_get_frame (LanesDecoder *self);
GPid lanes_decoder_get_pid (LanesDecoder *self); /* 0 once it has gone */
gboolean lanes_decoder_is_qemu (LanesDecoder *self);

void lanes_decoder_set_frame_rate (LanesDecoder *self, guint frame_rate);
void lanes_decoder_set_frozen (LanesDecoder *self, gboolean frozen);
void lanes_decoder_hold_input (LanesDecoder *self, gboolean held);

/* For a moment, as after any input, changes are fetched whether or not anyone is watching. */
void lanes_decoder_follow (LanesDecoder *self);

/* Between these two, frames are requested as fast as they come. They nest. */
void lanes_decoder_begin_hurry (LanesDecoder *self);
void lanes_decoder_end_hurry (LanesDecoder *self);

/* Sends a pointer or key event, unless the lane is frozen, input is held or too many are on their
 * way. Then it returns FALSE, and there is room again after a fence. */
gboolean lanes_decoder_try_input (LanesDecoder *self, const LanesOrder *order);

/* Returns once input is not held, and the server has handled all that was sent. This and the next
 * wait out a freeze. */
LANES_SUSPENDS gboolean lanes_decoder_fence (LanesDecoder *self,
                                             GCancellable *cancellable,
                                             GError **error);

/* After that, for a far server: whether something that was sent to the lane at @time, by another
 * way, came after the last input had been handled. */
gboolean lanes_decoder_had_input_by (LanesDecoder *self, gint64 time);

/* Returns the frame, whole and no older than this call. No other is requested until
 * lanes_decoder_let_go(), so that it can be read in one piece; but a far screen that is moving
 * goes on doing so. */
LANES_SUSPENDS LanesFramebuffer *
lanes_decoder_hold_fresh_frame (LanesDecoder *self, GCancellable *cancellable, GError **error);
void lanes_decoder_let_go (LanesDecoder *self);
