/* One channel of a wire, as a pollable stream that TLS can run over.
 *
 * Closing the output stream alone is a half-close. What was written before a close still arrives.
 * If the wire is lost, reading fails instead of ending, so a cut transfer never looks complete.
 */
#pragma once

#include "lanes-flow.h"

#define LANES_TYPE_CHANNEL (lanes_channel_get_type ())
G_DECLARE_FINAL_TYPE (LanesChannel, lanes_channel, LANES, CHANNEL, GIOStream)

LanesChannel *lanes_channel_new (LanesFlow *flow);

/* Fires when the peer closes the channel or the wire is lost. The channel owns it. */
GCancellable *lanes_channel_get_abandoned (LanesChannel *self);

/* Whether the wire was lost. */
gboolean lanes_channel_is_cut (LanesChannel *self);
