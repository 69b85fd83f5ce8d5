/* Draws a mark so that it shows on light and on dark pixels. */
#pragma once

#include <cairo.h>

#include "lanes-mark.h"

/* A unit of @cr is a pixel of the picture, which is shown at @scale. Lines keep their width. */
void lanes_mark_draw (const LanesMark *self, cairo_t *cr, double scale);
