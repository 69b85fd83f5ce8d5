/* Starting a lanes-screen process, and carrying a VNC connection to it. */
#pragma once

#include <gio/gio.h>

/* Bytes pass between @vnc and the process until either ends or @relaying is cancelled. @commands
 * gets the socket for orders and reports, which never blocks. */
GSubprocess *lanes_screen_process_spawn (GIOStream *vnc,
                                         gboolean is_far,
                                         GCancellable *relaying,
                                         GSocket **commands,
                                         GError **error);
