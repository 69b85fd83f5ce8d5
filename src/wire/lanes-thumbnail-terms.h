/* After the request "thumbnail", the guest sends what changes of the screen, scaled down to the
 * "width" and "height" that were asked for, at most "frame_rate" times a second.
 *
 * An update is a LanesThumbnailHead, and then the *whole rows* that its rectangle touches: 4 bytes
 * a pixel (blue, green, red, unused). The first update has all of them.
 */
#pragma once

#include <glib.h>

#define LANES_THUMBNAIL_MAX_SIDE 1024
#define LANES_THUMBNAIL_MAX_RATE 20

/* Big-endian. */
typedef struct
{
  guint16 x;
  guint16 y;
  guint16 width;
  guint16 height;
} LanesThumbnailHead;
