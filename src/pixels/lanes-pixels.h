/* A view of pixels that someone else owns. Each has 4 bytes: blue, green, red, unused. */
#pragma once

#include "lanes-geometry.h"

#define LANES_PIXEL_SIZE ((gsize) 4)

typedef struct
{
  const guint8 *data;
  gsize stride;
  int width;
  int height;
} LanesPixels;

/* Of rows without padding. */
static inline LanesPixels
lanes_pixels_view (const void *data, int width, int height)
{
  return (LanesPixels){ data, width * LANES_PIXEL_SIZE, width, height };
}

/* @part must lie inside. */
static inline LanesPixels
lanes_pixels_crop (const LanesPixels *self, const LanesRect *part)
{
  return (LanesPixels){ self->data + part->y * self->stride + part->x * LANES_PIXEL_SIZE,
                        self->stride, part->width, part->height };
}
