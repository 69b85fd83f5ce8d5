/* What kind of file a person wants to import, and whether it is whole and self-contained.
 *
 * The file is hostile. This runs before any other program sees it, because QEMU would open
 * whatever other file a disk's header names.
 */
#pragma once

#include "lanes-image.h"

typedef enum
{
  LANES_MEDIUM_ARCHIVE, /* a tar archive, compressed or not */
  LANES_MEDIUM_QCOW2,
  LANES_MEDIUM_RAW,
  LANES_MEDIUM_ISO,
} LanesMedium;

/* Blocks. Errors are LANES_ERROR_INVALID, and are sentences about "it". */
gboolean lanes_medium_identify (const char *path, LanesMedium *medium, GError **error);

/* Checks that the partitions of the raw disk at @path lie within it, and tells which profile's
 * firmware can boot it. Blocks. */
gboolean lanes_medium_check_partitions (const char *path, LanesProfile *profile, GError **error);
