/* What a viewer wants of a screen. */
#pragma once

#include "lanes-geometry.h"

typedef struct
{
  guint frame_rate; /* 0 for no frames */
  LanesSize size;   /* that is enough, or 0 × 0 for the screen's own */
} LanesViewing;

gboolean lanes_viewing_equal (LanesViewing a, LanesViewing b);

/* The least that satisfies each LanesViewing among the values of @viewings. */
LanesViewing lanes_viewings_add_up (GHashTable *viewings);
