/* Tells movement on a screen from a caret or a spinner, with no clock and no I/O.
 *
 * A change is movement if it is large, or in a place that has had no small change lately. So a
 * ticked box counts, and a spinner counts only when it appears.
 */
#pragma once

#include "lanes-geometry.h"

#include <glib.h>

typedef struct _LanesMotion LanesMotion;

LanesMotion *lanes_motion_new (void);
void lanes_motion_free (LanesMotion *self);

/* Takes rectangles that arrived at @now, in milliseconds, and returns whether they are movement. */
gboolean lanes_motion_add (LanesMotion *self, const LanesRect *rects, guint n_rects, gint64 now);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesMotion, lanes_motion_free)
