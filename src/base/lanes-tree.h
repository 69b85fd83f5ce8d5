/* What files take on disk. */
#pragma once

#include "lanes-fiber.h"

/* The blocks of @path and of all below it that can be read. It follows no link, stays on one file
 * system, and counts a file of several names once. A tree that is too deep to walk weighs more than
 * any disk. Blocks. */
guint64 lanes_tree_weigh (const char *path);

/* The same on a worker thread. */
LANES_SUSPENDS guint64 lanes_tree_await_weight (const char *path);
