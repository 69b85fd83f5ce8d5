/* What --disk allows a VM lane to write, kept in its folder for whichever daemon watches it.
 *
 * A guest with the kit is told its room, so that its programs meet a full disk. That is its own
 * word, so every guest is also measured from outside.
 */
#pragma once

#include <glib.h>

typedef enum
{
  LANES_FILL_ROOMY,
  LANES_FILL_FULL,    /* or nearly: worth a notice */
  LANES_FILL_OVERRUN, /* it must not run on */
} LanesFill;

/* For both, 0 is no limit. */
gboolean lanes_disk_limit_store (const char *folder, guint64 limit, GError **error);
gboolean lanes_disk_limit_load (const char *folder, guint64 *limit, GError **error);

/* @used is what the lane's overlay takes. Pure. */
LanesFill lanes_disk_limit_judge (guint64 limit, guint64 used, gboolean has_guest);

/* A sentence for the person, for any fill but LANES_FILL_ROOMY. */
char *lanes_disk_limit_describe (guint64 limit, LanesFill fill);
