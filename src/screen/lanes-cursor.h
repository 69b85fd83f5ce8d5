/* The shape of a lane's pointer. Its server draws it, so it is small whatever the server says. */
#pragma once

#include <glib.h>

#define LANES_CURSOR_MAX_SIDE 64

/* It has no size while the server has none to give, or draws its own into the picture. */
typedef struct
{
  guint32 width;
  guint32 height;
  guint32 hot_x;
  guint32 hot_y;
  guint32 pixels[LANES_CURSOR_MAX_SIDE * LANES_CURSOR_MAX_SIDE]; /* 0xAARRGGBB, without padding */
} LanesCursor;

static inline gboolean
lanes_cursor_is_valid (const LanesCursor *self)
{
  if (self->width == 0 && self->height == 0)
    return TRUE;
  return self->width <= LANES_CURSOR_MAX_SIDE && self->height <= LANES_CURSOR_MAX_SIDE &&
         self->hot_x < self->width && self->hot_y < self->height;
}
