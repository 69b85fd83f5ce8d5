/* Where podman keeps the images and containers of Lanes. */
#pragma once

#include <gio/gio.h>

/* The path of @name in the store, or of the store itself for NULL. */
char *lanes_store_path (const char *name);

/* The same among the store's files that last until the next boot. */
char *lanes_store_runtime_path (const char *name);

/* Creates the store's folders. @moved tells that the runtime folder is not where it last was, so
 * that podman has forgotten the containers that the store may still hold. */
gboolean lanes_store_ensure (gboolean *moved, GError **error);
