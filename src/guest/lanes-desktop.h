/* The programs that make the lane a desktop. Whatever the image has of them is kept running,
 * whether or not there is a wire.
 *
 * Its signal "restarted" (const char *part) names "display" or "browser" once that runs again.
 * "dialog" (const char *words) follows a dialog of a headless browser, which nobody can see.
 */
#pragma once

#include "lanes-browser.h"
#include "lanes-console.h"
#include "lanes-model.h"

#define LANES_TYPE_DESKTOP (lanes_desktop_get_type ())
G_DECLARE_FINAL_TYPE (LanesDesktop, lanes_desktop, LANES, DESKTOP, GObject)

/* Takes @environment. */
LanesDesktop *lanes_desktop_new (LanesEnvironment *environment);
LanesEnvironment *lanes_desktop_get_environment (LanesDesktop *self);
LanesConsole *lanes_desktop_get_console (LanesDesktop *self);

/* Takes the host's @variables. If they are new, the window manager, from which the person starts
 * programs, is stopped for lanes_desktop_start() to start it again. */
LANES_SUSPENDS void lanes_desktop_take_variables (LanesDesktop *self, GStrv variables);

/* Only the first call chooses the kind and the size. */
LANES_SUSPENDS gboolean lanes_desktop_start (LanesDesktop *self,
                                             LanesKind kind,
                                             guint width,
                                             guint height,
                                             GCancellable *cancellable,
                                             GError **error);
LANES_SUSPENDS void lanes_desktop_stop (LanesDesktop *self);

gboolean lanes_desktop_has_display (LanesDesktop *self);

/* Whether a browser with no X server is all that there is to see. */
gboolean lanes_desktop_is_headless (LanesDesktop *self);

/* Each of these first waits for its part, if that is restarting. */
LANES_SUSPENDS char *
lanes_desktop_dup_display (LanesDesktop *self, GCancellable *cancellable, GError **error);
LANES_SUSPENDS GIOStream *
lanes_desktop_open_vnc (LanesDesktop *self, GCancellable *cancellable, GError **error);
LANES_SUSPENDS LanesBrowser *
lanes_desktop_ref_browser (LanesDesktop *self, GCancellable *cancellable, GError **error);

/* Writes down what the browser, if there is one, has only in memory. See lanes-browser-state.h. */
LANES_SUSPENDS gboolean lanes_desktop_keep_browser (LanesDesktop *self,
                                                    GCancellable *cancellable,
                                                    GError **error);
