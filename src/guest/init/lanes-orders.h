/* Doing what the host says on the clock port: the few things in a running lane that need root. */
#pragma once

#include <glib.h>

/* Carries out and answers all that waits on @fd, which does not block. */
void lanes_orders_serve (int fd);

/* Makes this process and its children mix the kernel's randomness into all of their own. */
gboolean lanes_orders_expect_clones (void);
