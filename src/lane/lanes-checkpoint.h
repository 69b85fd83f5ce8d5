/* A lane's one checkpoint: a save to which it can be rolled back, until the lane is removed.
 *
 * A file in the instance's state names it, so it outlives the daemon. Taking one emits the lane's
 * "changed".
 */
#pragma once

#include "lanes-save.h"

/* Replaces the lane's checkpoint. If this fails, it keeps the one that it had. */
LANES_SUSPENDS gboolean lanes_checkpoint_take (LanesLane *lane,
                                               GCancellable *cancellable,
                                               GError **error);

/* Returns once the lane runs as it was at its checkpoint, which it keeps. */
LANES_SUSPENDS gboolean lanes_checkpoint_roll_back (LanesLane *lane, GError **error);

/* NULL and 0 without a checkpoint. The lane owns the save. */
LanesSave *lanes_checkpoint_get_save (LanesLane *lane);
gint64 lanes_checkpoint_get_time (LanesLane *lane);

LANES_SUSPENDS void lanes_checkpoint_remove (LanesLane *lane);

/* Gives the lanes of an earlier daemon their checkpoints, and sweeps up the saves that none needs.
 */
void lanes_checkpoints_adopt (GListModel *lanes);
