/* A screen at one size, as small textures. Damage costs only the pieces that it touches. */
#pragma once

#include <gtk/gtk.h>

#include "lanes-scale.h"

typedef struct _LanesMosaic LanesMosaic;

/* The size is in device pixels. @source must outlive the mosaic. */
LanesMosaic *lanes_mosaic_new (const LanesPixels *source, int width, int height);
void lanes_mosaic_free (LanesMosaic *self);

gboolean lanes_mosaic_has_size (LanesMosaic *self, int width, int height);

/* @damage is in the source's pixels. */
void lanes_mosaic_damage (LanesMosaic *self, const GdkRectangle *damage);

/* Scales the pieces that are out of date, and draws all of them at the origin. */
void lanes_mosaic_snapshot (LanesMosaic *self, GtkSnapshot *snapshot);
