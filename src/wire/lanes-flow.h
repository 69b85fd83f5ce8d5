/* The buffers and the credit of one channel, shared by the wire and the channel's streams.
 *
 * A flow never holds more than a window of input and four frames of output, whatever the peer does.
 * The streams' half is thread-safe, because GIO runs a TLS handshake on a worker thread.
 */
#pragma once

#include "lanes-bell.h"
#include "lanes-frame.h"

#define LANES_FLOW_WINDOW (128 * 1024)

typedef struct _LanesFlow LanesFlow;

/* @bell rings whenever the flow has something for lanes_flow_send(). */
LanesFlow *lanes_flow_new (guint32 channel, gboolean opened_here, LanesBell *bell);
LanesFlow *lanes_flow_ref (LanesFlow *self);
void lanes_flow_unref (LanesFlow *self);

/* The wire's half. */

/* FALSE if the peer has broken the rules. */
gboolean lanes_flow_receive (LanesFlow *self, const LanesFrame *frame);

/* Appends this turn's frames to @output. FALSE once the wire can forget the flow. */
gboolean lanes_flow_send (LanesFlow *self, guint32 tag, GByteArray *output);

/* The wire is gone. */
void lanes_flow_cut (LanesFlow *self);

/* The streams' half. Reading and writing never block. */

gssize lanes_flow_read (LanesFlow *self, void *buffer, gsize size, GError **error);
gssize lanes_flow_write (LanesFlow *self, const void *data, gsize size, GError **error);
void lanes_flow_shut_down (LanesFlow *self, GIOCondition direction);
gboolean lanes_flow_is_ready (LanesFlow *self, GIOCondition direction);

/* Lets others run, also if the flow is ready already. */
LANES_SUSPENDS gboolean lanes_flow_wait (LanesFlow *self,
                                         GIOCondition direction,
                                         GCancellable *cancellable,
                                         GError **error);

/* A source without a callback, which is ready for as long as the flow is. */
GSource *lanes_flow_create_source (LanesFlow *self, GIOCondition direction);

GCancellable *lanes_flow_get_abandoned (LanesFlow *self);
gboolean lanes_flow_is_cut (LanesFlow *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesFlow, lanes_flow_unref)
