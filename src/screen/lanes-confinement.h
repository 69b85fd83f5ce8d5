/* Takes from a process everything but memory and the descriptors that it already has. */
#pragma once

#include <glib.h>

/* Cannot be undone. On FALSE the process must exit. */
gboolean lanes_confine (void);
