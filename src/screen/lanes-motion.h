/* Tells movement on a screen from a caret or a spinner, with no clock and no I/O.
 *
 * A change is movement if it is large, or in a place where nothing has changed yet. So a ticked
 * box counts, and a spinner counts only when it appears. A large change begins another *scene*, in
 * which every place is new again, but for those that had kept changing.
 */
#pragma once

#include "lanes-geometry.h"

#include <glib.h>

typedef struct _LanesMotion LanesMotion;

LanesMotion *lanes_motion_new (void);
void lanes_motion_free (LanesMotion *self);

void lanes_motion_begin_scene (LanesMotion *self);

/* Takes the rectangles of one update, and returns whether they are movement. */
gboolean lanes_motion_add (LanesMotion *self, const LanesRect *rects, guint n_rects);

/* The same for a further part of the last update. */
gboolean lanes_motion_add_more (LanesMotion *self, const LanesRect *rects, guint n_rects);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesMotion, lanes_motion_free)
