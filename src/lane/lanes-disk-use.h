/* What Lanes keeps on this computer's disk, and the removal of what nothing needs. */
#pragma once

#include "lanes-fleet.h"

typedef struct
{
  const char *type; /* as on D-Bus */
  char *name;       /* NULL if it has none */
  guint64 bytes;
} LanesDiskUse;

/* Of LanesDiskUse. Images and their snapshots are shared by all instances; the rest is this one's.
 */
LANES_SUSPENDS GArray *lanes_disk_measure (LanesFleet *fleet);

/* Removes the snapshots, and the images that have neither a name nor anything that is based on
 * them. Returns the bytes that this freed. */
LANES_SUSPENDS guint64 lanes_disk_clean (void);
