/* A page of the browser as a surface. The work inside each frame is done by config/page.js.
 *
 * A ref is "e" and a number, such as "e12". Inside a frame it is the frame's ref, a dot and a
 * number. Numbers are not used twice, so a ref from an earlier page names nothing.
 */
#pragma once

#include "lanes-surface.h"
#include "lanes-tabs.h"

#define LANES_TYPE_PAGE (lanes_page_get_type ())
G_DECLARE_FINAL_TYPE (LanesPage, lanes_page, LANES, PAGE, GObject)

/* @window is the browser's window, or NULL if the page is the whole screen. With @point, the
 * target there is found at once, and is the answer to any press of the pointer. */
LANES_SUSPENDS LanesSurface *lanes_page_open (LanesTabs *tabs,
                                              const char *session,
                                              const LanesRect *window,
                                              const LanesPoint *point,
                                              GCancellable *cancellable,
                                              GError **error);
