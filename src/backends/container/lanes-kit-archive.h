/* What a container needs besides its image, as a tar archive: the kit, a home and /etc/hosts.
 *
 * These are copied in, because a mount would tie a running lane to files of the host.
 */
#pragma once

#include "lanes-fiber.h"

/* A descriptor from which to read the archive, or -1. */
LANES_SUSPENDS int lanes_kit_archive_open (GError **error);

/* The same for other programs of ours: the files at @paths, each under its one of @names. */
LANES_SUSPENDS int
lanes_kit_archive_open_files (GPtrArray *names, GPtrArray *paths, GError **error);
