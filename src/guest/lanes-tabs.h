/* The browser's tabs, with a DevTools session on each page and on each frame that runs in a
 * process of its own. */
#pragma once

#include "lanes-devtools.h"
#include "lanes-x11.h"

#define LANES_TYPE_TABS (lanes_tabs_get_type ())
G_DECLARE_FINAL_TYPE (LanesTabs, lanes_tabs, LANES, TABS, GObject)

LanesTabs *lanes_tabs_new (LanesDevtools *devtools);
LanesDevtools *lanes_tabs_get_devtools (LanesTabs *self);

/* Whether the page is stopped by alert(), confirm() or the like. */
gboolean lanes_tabs_shows_dialog (LanesTabs *self, const char *session);

/* The session of the page that @window shows, or for NULL of the newest active tab. Waits for the
 * browser to have a page. */
LANES_SUSPENDS char *lanes_tabs_find_page (LanesTabs *self,
                                           const LanesToplevel *window,
                                           GCancellable *cancellable,
                                           GError **error);
