/* What a container needs besides its image, as a tar archive: the kit, a home and /etc/hosts.
 *
 * These are copied in, because a mount would tie a running lane to files of the host.
 */
#pragma once

#include "lanes-fiber.h"

/* Unpacks the archive in @container. @spool is a folder to make for the purpose, and to remove. */
LANES_SUSPENDS gboolean lanes_kit_archive_copy_into (const char *container,
                                                     const char *spool,
                                                     GError **error);

/* A descriptor from which to read an archive of other programs of ours, or -1: the files at @paths,
 * each under its one of @names. */
LANES_SUSPENDS int
lanes_kit_archive_open_files (GPtrArray *names, GPtrArray *paths, GError **error);
