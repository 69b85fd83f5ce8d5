/* A PNG made of strips that are compressed one by one, so that only those that change need be
 * again. */
#pragma once

#include "lanes-pixels.h"

#define LANES_PNG_STRIP_ROWS 32

typedef struct _LanesPng LanesPng;

LanesPng *lanes_png_new (guint width, guint height);
void lanes_png_free (LanesPng *self);

/* Replaces the strip that begins at the row @top. Only the last has fewer rows than the others. */
void lanes_png_set_strip (LanesPng *self, guint top, const LanesPixels *rows);

/* The file. Every strip must have been set. */
GBytes *lanes_png_write (const LanesPng *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesPng, lanes_png_free)
