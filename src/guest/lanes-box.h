/* A rectangle of the screen. */
#pragma once

#include <glib.h>

typedef struct
{
  int x;
  int y;
  int width;
  int height;
} LanesBox;

static inline gboolean
lanes_box_contains (const LanesBox *self, int x, int y)
{
  return x >= self->x && y >= self->y && x - self->x < self->width && y - self->y < self->height;
}

static inline gboolean
lanes_box_overlaps (const LanesBox *a, const LanesBox *b)
{
  return a->x < b->x + b->width && b->x < a->x + a->width && a->y < b->y + b->height &&
         b->y < a->y + a->height;
}
