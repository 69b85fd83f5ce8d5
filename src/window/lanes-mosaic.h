/* A lane's screen at one size, as small textures. It is scaled on a worker thread, and only where
 * it was damaged. Until that is done, the last picture is drawn.
 *
 * The signal "updated" () says that there is a newer picture to draw.
 */
#pragma once

#include <gtk/gtk.h>

#include "lanes-feed.h"

#define LANES_TYPE_MOSAIC (lanes_mosaic_get_type ())
G_DECLARE_FINAL_TYPE (LanesMosaic, lanes_mosaic, LANES, MOSAIC, GObject)

/* Follows @feed until it is stopped. @renderer is the one that will draw it. */
LanesMosaic *lanes_mosaic_new (LanesFeed *feed, GskRenderer *renderer);

/* Drops the work that is waiting, and the caller's reference. */
void lanes_mosaic_stop (LanesMosaic *self);

/* Draws at the origin. The size is in device pixels, and is the one to scale to from now on. */
void lanes_mosaic_snapshot (LanesMosaic *self, GtkSnapshot *snapshot, LanesSize size);
