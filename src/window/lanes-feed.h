/* A lane's pixels, mapped from the daemon, and the frame rate that its viewers need together.
 *
 * The last picture stays when the lane's screen goes away.
 *
 * Signals:
 *   "replaced" ()              there are new pixels, perhaps of another size
 *   "damaged" (GdkRectangle *)
 */
#pragma once

#include "lanes-client.h"
#include "lanes-scale.h"

#define LANES_TYPE_FEED (lanes_feed_get_type ())
G_DECLARE_FINAL_TYPE (LanesFeed, lanes_feed, LANES, FEED, GObject)

LanesFeed *lanes_feed_new (LanesBusLane *lane);

/* NULL before the first picture. Valid until "replaced". */
const LanesPixels *lanes_feed_get_pixels (LanesFeed *self);

/* The same, once there is a picture, for as long as the reference that is returned is held. */
GMappedFile *lanes_feed_hold_pixels (LanesFeed *self, LanesPixels *pixels);

/* A viewer must set 0 before it goes away. */
void lanes_feed_set_frame_rate (LanesFeed *self, GObject *viewer, guint frame_rate);
