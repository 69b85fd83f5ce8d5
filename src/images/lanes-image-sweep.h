/* The one way in which anything of an image is deleted.
 *
 * Each image, finished or not, has a folder named by its id, which is locked while someone works on
 * it. A folder that is not locked, has no name in the catalogue and serves no lane is garbage,
 * whether it comes from a failure, a crash, a rebuild or a removal.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-image.h"

/* In that folder: what only the work needs, and a mark that podman has had a part in it. */
#define LANES_SCRATCH "scratch"
#define LANES_STORE_MARK "in-store"

LANES_SUSPENDS void lanes_images_sweep (void);

/* Whether a sweep would remove the image with @id. */
LANES_SUSPENDS gboolean lanes_image_id_is_garbage (const char *id);

/* What podman has of it, with the layers that it shares with others. */
LANES_SUSPENDS guint64 lanes_image_id_weigh_in_store (const char *id);

/* Takes the name off the catalogue and sweeps. Refuses an image that a lane uses. */
LANES_SUSPENDS gboolean lanes_image_remove (const char *name,
                                            GCancellable *cancellable,
                                            GError **error);

/* Removes the snapshots of the image with @id, but for the @keep that were used last and any that
 * is locked. No lane needs the snapshot that it started from. */
LANES_SUSPENDS void lanes_image_trim_snapshots (const char *id, guint keep);

/* Locks @path, a file or a folder, against all processes until the descriptor is closed. -1, with
 * errno EWOULDBLOCK if someone else has the lock. */
int lanes_image_try_lock (const char *path);

/* Locks a name, so that one job at a time can change what it stands for. */
int lanes_image_lock_name (const char *name, GError **error);

/* The container in which the image with @id is worked on, and its removal. */
char *lanes_image_container_name (const char *id);
LANES_SUSPENDS void lanes_image_remove_container (const char *id);
