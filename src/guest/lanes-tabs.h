/* The browser's tabs, with a DevTools session on each page and on each frame that runs in a
 * process of its own. */
#pragma once

#include "lanes-devtools.h"
#include "lanes-x11.h"

#define LANES_TYPE_TABS (lanes_tabs_get_type ())
G_DECLARE_FINAL_TYPE (LanesTabs, lanes_tabs, LANES, TABS, GObject)

/* A headless browser's pages are all given the size of @viewport. Otherwise it is NULL. */
LanesTabs *lanes_tabs_new (LanesDevtools *devtools, const LanesRect *viewport);
LanesDevtools *lanes_tabs_get_devtools (LanesTabs *self);

/* The session of the page that @window shows, or for NULL of the newest active tab. Waits for the
 * browser to have a page. */
LANES_SUSPENDS char *lanes_tabs_find_page (LanesTabs *self,
                                           const LanesToplevel *window,
                                           GCancellable *cancellable,
                                           GError **error);

/* The session of each page, oldest first. */
GStrv lanes_tabs_list_pages (LanesTabs *self);

/* Has each page and frame run @script, and waits for none. */
void lanes_tabs_run_everywhere (LanesTabs *self, const char *script);

/* If the page is on its way to another document, waits until that is there and returns TRUE. */
LANES_SUSPENDS gboolean lanes_tabs_wait_for_arrival (LanesTabs *self,
                                                     const char *session,
                                                     GCancellable *cancellable);

/* These give what the tabs own, for use before the next suspension. */

/* NULL for a frame that runs in its parent's process. */
const char *lanes_tabs_get_session (LanesTabs *self, const char *frame_id);
const char *lanes_tabs_get_frame_id (LanesTabs *self, const char *session);

/* The words of the alert, question or prompt that blocks a page, or NULL. */
const char *lanes_tabs_get_dialog (LanesTabs *self, const char *session);

/* The name of the isolated world in which the guest's scripts run, out of a page's reach. */
#define LANES_WORLD_NAME "lanes"

/* The ExecutionContextDescription of the last one made in a page's top frame, or NULL. It may be
 * gone, and its "id" another's; its "uniqueId" never is. */
JsonObject *lanes_tabs_get_last_world (LanesTabs *self, const char *session);
