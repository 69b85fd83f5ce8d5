/* A container's files, in a folder of the host: what a parked container and a save consist of.
 *
 * It holds all that the container has changed in its image, as one archive, and keeps that image
 * from being removed. Podman knows nothing of it, so it outlives a reboot. It never changes. The
 * lane wrote what is in the archive, so that is only ever unpacked into a new container.
 */
#pragma once

#include "lanes-fiber.h"

/* Whether @folder holds a whole bundle. */
gboolean lanes_bundle_exists (const char *folder);

/* Packs the container @name, which must be frozen or have stopped. Only a frozen one still has its
 * downloads and its browser's state. A failure leaves no bundle. */
LANES_SUSPENDS gboolean lanes_bundle_pack (const char *folder,
                                           const char *name,
                                           GCancellable *cancellable,
                                           GError **error);

/* Takes no room. */
gboolean lanes_bundle_copy (const char *folder, const char *target, GError **error);

/* What podman calls the image on which the bundle must be unpacked. */
char *lanes_bundle_dup_image (const char *folder, GError **error);

/* Into a container that has been created from that image, and never started. */
LANES_SUSPENDS gboolean lanes_bundle_unpack (const char *folder,
                                             const char *name,
                                             GCancellable *cancellable,
                                             GError **error);

/* Whole, half-made or absent. */
LANES_SUSPENDS gboolean lanes_bundle_remove (const char *folder, GError **error);
