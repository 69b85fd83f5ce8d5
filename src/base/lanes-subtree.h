/* A file, or a folder with all below it: what it takes on disk, and its removal from a fiber. */
#pragma once

#include "lanes-fiber.h"

/* The blocks of @path and of all below it that can be read. It follows no link, stays on one file
 * system, and counts a file of several names once. A tree that is too deep to walk weighs more than
 * any disk. Blocks. */
guint64 lanes_subtree_weigh (const char *path);

/* The same on a worker thread. */
LANES_SUSPENDS guint64 lanes_subtree_await_weight (const char *path);

/* lanes_remove_tree() on a worker thread. */
LANES_SUSPENDS gboolean lanes_subtree_await_removal (const char *path, GError **error);
