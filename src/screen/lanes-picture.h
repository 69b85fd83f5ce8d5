/* Pixels to PNG or JPEG, at any size. Pure and slow: for a worker thread. */
#pragma once

#include <glib.h>

typedef enum
{
  LANES_PICTURE_PNG,
  LANES_PICTURE_JPEG,
} LanesPictureFormat;

/* A view of pixels of 4 bytes: blue, green, red, unused. */
typedef struct
{
  const guint8 *data;
  gsize stride;
  guint width;
  guint height;
} LanesPixels;

/* Each new pixel is the mean of the area that it covers, so thin lines and text survive. */
guint8 *lanes_picture_scale (const LanesPixels *source, guint width, guint height);

GBytes *lanes_picture_encode (const LanesPixels *source,
                              guint width,
                              guint height,
                              LanesPictureFormat format);
