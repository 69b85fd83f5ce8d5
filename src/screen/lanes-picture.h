/* Pixels to PNG or JPEG, at any size. Pure and slow: for a worker thread. */
#pragma once

#include "lanes-png.h"

typedef enum
{
  LANES_PICTURE_PNG,
  LANES_PICTURE_JPEG,
} LanesPictureFormat;

GBytes *lanes_picture_encode (const LanesPixels *source,
                              guint width,
                              guint height,
                              LanesPictureFormat format);

/* Brings @png, of @width × @height, up to date. @changed says TRUE or FALSE for each row of
 * @source, or is NULL for all of them. */
void lanes_picture_update_png (LanesPng *png,
                               const LanesPixels *source,
                               guint width,
                               guint height,
                               const guint8 *changed);
