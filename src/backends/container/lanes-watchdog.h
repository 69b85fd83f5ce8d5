/* The one thread that patrols all containers of this process, and keeps them together within the
 * budget. Where they have a parent cgroup, its limit is set a little higher, for a lane that grows
 * faster than the watchdog acts. None of these functions blocks. */
#pragma once

#include "lanes-ward.h"

void lanes_watchdog_add (LanesWard *ward);
void lanes_watchdog_remove (LanesWard *ward);
guint lanes_watchdog_count (void);

/* What all may use together. Each is allowed its reservation in any case. */
void lanes_watchdog_set_allowance (guint64 bytes);
