/* Gives a widget the shape of a lane's cursor, for as long as it exists.
 *
 * A lane that has no shape, or one that cannot be seen, gets a dot: the pointer never vanishes.
 */
#pragma once

#include <gtk/gtk.h>

#include "lanes-bus.h"

#define LANES_TYPE_CURSOR_MIRROR (lanes_cursor_mirror_get_type ())
G_DECLARE_FINAL_TYPE (LanesCursorMirror, lanes_cursor_mirror, LANES, CURSOR_MIRROR, GObject)

LanesCursorMirror *lanes_cursor_mirror_new (GtkWidget *widget, LanesBusLane *lane);
