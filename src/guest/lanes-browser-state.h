/* What Chromium holds only in memory, its session cookies and its tabs, in a file of the guest's.
 *
 * It lets a copy of the lane's files carry a login. A lane that starts with the file uses it once.
 */
#pragma once

#include "lanes-browser.h"

/* Also waits until what pages have stored is in the profile. */
LANES_SUSPENDS gboolean lanes_browser_state_write (LanesBrowser *browser,
                                                   LanesEnvironment *environment,
                                                   GCancellable *cancellable,
                                                   GError **error);

/* Does nothing if there is no such file. A tab may still be loading when it returns. */
LANES_SUSPENDS void lanes_browser_state_restore (LanesBrowser *browser,
                                                 LanesEnvironment *environment,
                                                 GCancellable *cancellable);
