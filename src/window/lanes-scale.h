/* Scaling a screen on the CPU, by area: every source pixel counts, so small text stays smooth.
 *
 * Any part of the result can be computed alone, and parts join without seams.
 */
#pragma once

#include <gdk/gdk.h>

/* Rows of 0x??RRGGBB without padding. */
typedef struct
{
  const guint32 *data;
  int width;
  int height;
} LanesPixels;

/* Fills @out with the opaque pixels of @part of @source scaled to @width × @height. */
void lanes_scale_part (const LanesPixels *source,
                       int width,
                       int height,
                       const GdkRectangle *part,
                       guint32 *out);

/* The part of the scaled picture that depends on @damage in @source. It may be empty. */
GdkRectangle
lanes_scale_damage (const LanesPixels *source, int width, int height, const GdkRectangle *damage);
