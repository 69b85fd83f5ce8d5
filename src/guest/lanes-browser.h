/* One run of the lane's Chromium: its profile, its flags and its DevTools pipe.
 *
 * Signals:
 *   "pictured" (const char *session, const char *png, gint64 time)
 *       a page as it was no earlier than that real time, in base64
 */
#pragma once

#include "lanes-child.h"
#include "lanes-environment.h"
#include "lanes-tabs.h"

#define LANES_TYPE_BROWSER (lanes_browser_get_type ())
G_DECLARE_FINAL_TYPE (LanesBrowser, lanes_browser, LANES, BROWSER, GObject)

/* NULL if the image has no browser. */
char *lanes_browser_find_program (void);

/* Returns once the browser can take input. It is headless if @environment has no display. */
LANES_SUSPENDS LanesBrowser *lanes_browser_start (const char *program,
                                                  LanesEnvironment *environment,
                                                  guint width,
                                                  guint height,
                                                  GCancellable *cancellable,
                                                  GError **error);

LanesRect lanes_browser_get_size (LanesBrowser *self);
LanesChild *lanes_browser_get_child (LanesBrowser *self);
LanesDevtools *lanes_browser_get_devtools (LanesBrowser *self);
LanesTabs *lanes_browser_get_tabs (LanesBrowser *self);

/* The session of the page in the front window's active tab. */
LANES_SUSPENDS char *
lanes_browser_find_front_page (LanesBrowser *self, GCancellable *cancellable, GError **error);

/* Has the page of @session drawn now, and emits "pictured" if that succeeds. */
LANES_SUSPENDS void
lanes_browser_take_picture (LanesBrowser *self, const char *session, GCancellable *cancellable);
