/* Places on a screen, in pixels from its top left corner. */
#pragma once

#include <glib.h>

typedef struct
{
  int x;
  int y;
} LanesPoint;

typedef struct
{
  int width;
  int height;
} LanesSize;

/* Empty if its width is 0. */
typedef struct
{
  int x;
  int y;
  int width;
  int height;
} LanesRect;

static inline gboolean
lanes_size_equal (LanesSize a, LanesSize b)
{
  return a.width == b.width && a.height == b.height;
}

static inline gboolean
lanes_rect_contains (const LanesRect *self, int x, int y)
{
  return x >= self->x && y >= self->y && x - self->x < self->width && y - self->y < self->height;
}

static inline gboolean
lanes_rect_overlaps (const LanesRect *a, const LanesRect *b)
{
  return a->x < b->x + b->width && b->x < a->x + a->width && a->y < b->y + b->height &&
         b->y < a->y + a->height;
}

static inline LanesRect
lanes_rect_intersect (const LanesRect *a, const LanesRect *b)
{
  int left = MAX (a->x, b->x), top = MAX (a->y, b->y);
  LanesRect both = { left, top, MIN (a->x + a->width, b->x + b->width) - left,
                     MIN (a->y + a->height, b->y + b->height) - top };

  return both.width > 0 && both.height > 0 ? both : (LanesRect){ 0 };
}

/* The smallest that holds both. */
static inline LanesRect
lanes_rect_unite (const LanesRect *a, const LanesRect *b)
{
  int left = MIN (a->x, b->x), top = MIN (a->y, b->y);

  if (a->width == 0 || b->width == 0)
    return a->width == 0 ? *b : *a;
  return (LanesRect){ left, top, MAX (a->x + a->width, b->x + b->width) - left,
                      MAX (a->y + a->height, b->y + b->height) - top };
}
