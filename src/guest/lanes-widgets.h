/* The window of a GTK program, or of any other that speaks AT-SPI, as a surface.
 *
 * A ref is "w" and a number, which stays with its widget.
 */
#pragma once

#include "lanes-surface.h"
#include "lanes-x11.h"

#define LANES_TYPE_WIDGETS (lanes_widgets_get_type ())
G_DECLARE_FINAL_TYPE (LanesWidgets, lanes_widgets, LANES, WIDGETS, GObject)

/* Reads the tree of @window. One whose program offers none is a window with nothing in it.
 * @session_bus is an address, or NULL. */
LANES_SUSPENDS LanesSurface *lanes_widgets_open (const char *session_bus,
                                                 const LanesToplevel *window,
                                                 GCancellable *cancellable);
