/* A lane's pixels, mapped from the daemon, and the frames that its viewers need together.
 *
 * The last picture stays when the lane's screen goes away.
 *
 * Signals:
 *   "replaced" ()           there are new pixels, perhaps of another size
 *   "damaged" (LanesRect *) of the newest pixels
 */
#pragma once

#include "lanes-client.h"
#include "lanes-pixels.h"
#include "lanes-viewing.h"

#define LANES_TYPE_FEED (lanes_feed_get_type ())
G_DECLARE_FINAL_TYPE (LanesFeed, lanes_feed, LANES, FEED, GObject)

LanesFeed *lanes_feed_new (LanesBusLane *lane);

/* Of the lane's screen. NULL before the first picture. */
const LanesSize *lanes_feed_get_size (LanesFeed *self);

/* The newest pixels, which may be a thumbnail, once there is a picture. They last for as long as
 * the reference that is returned. */
GMappedFile *lanes_feed_hold_pixels (LanesFeed *self, LanesPixels *pixels);

/* A viewer must set a @frame_rate of 0 before it goes away. */
void lanes_feed_set_viewing (LanesFeed *self, GObject *viewer, LanesViewing viewing);
