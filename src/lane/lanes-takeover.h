/* A person's hold on a lane: a lease, and the input that it lets through, in order.
 *
 * A lane has at most one. It ends with a hand-back, a pause, a newer takeover or the lane.
 */
#pragma once

#include "lanes-lane.h"

#define LANES_TYPE_TAKEOVER (lanes_takeover_get_type ())
G_DECLARE_FINAL_TYPE (LanesTakeover, lanes_takeover, LANES, TAKEOVER, GObject)

/* If @presence is cancelled while the takeover lasts, the lane is paused. The lane owns the result.
 */
LANES_SUSPENDS LanesTakeover *
lanes_takeover_begin (LanesLane *lane, GCancellable *presence, GError **error);

/* A reference to the lane's takeover, if @lease is its lease. */
LanesTakeover *lanes_takeover_find (LanesLane *lane, const char *lease, GError **error);

const char *lanes_takeover_get_lease (LanesTakeover *self);

LANES_SUSPENDS gboolean lanes_takeover_send_pointer (LanesTakeover *self,
                                                     LanesPoint point,
                                                     guint buttons,
                                                     GError **error);
LANES_SUSPENDS gboolean lanes_takeover_send_key (LanesTakeover *self,
                                                 guint32 keysym,
                                                 gboolean down,
                                                 GError **error);
LANES_SUSPENDS gboolean lanes_takeover_release_input (LanesTakeover *self, GError **error);
LANES_SUSPENDS gboolean lanes_takeover_send_text (LanesTakeover *self,
                                                  const char *text,
                                                  GError **error);

/* After the input so far, gives the lane to the agent and answers its requests for help. */
LANES_SUSPENDS gboolean lanes_takeover_hand_back (LanesTakeover *self,
                                                  const char *note,
                                                  GError **error);
