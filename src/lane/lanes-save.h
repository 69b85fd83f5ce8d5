/* A copy of a lane at one moment, on disk for as long as the object lives.
 *
 * Forks that have yet to start, checkpoints and sources each keep a reference. Beside what the
 * backend saves, it has the record of the files that had been copied into the lane.
 */
#pragma once

#include "lanes-lane.h"

#define LANES_TYPE_SAVE (lanes_save_get_type ())
G_DECLARE_FINAL_TYPE (LanesSave, lanes_save, LANES, SAVE, GObject)

/* Of a lane that runs or is parked. The lane goes on as it was. */
LANES_SUSPENDS LanesSave *
lanes_save_take (LanesLane *lane, GCancellable *cancellable, GError **error);

/* One that is on disk already, perhaps from an earlier daemon. */
LanesSave *lanes_save_open (LanesBackend *backend, const char *id);

const char *lanes_save_get_id (LanesSave *self);

/* Keeps the save that @lane is to start from, if any, until the lane has started or is over. */
void lanes_save_keep_for_start (LanesLane *lane);

/* Gives @lane, which has just started from the save @id, that save's record of copied files. */
gboolean lanes_save_restore_copies (const char *id, LanesLane *lane, GError **error);

/* Removes those of @backend's saves for which there is no object. */
LANES_SUSPENDS void lanes_saves_sweep (LanesBackend *backend);

/* Waits until the saves whose objects are gone have been removed. */
LANES_SUSPENDS void lanes_saves_settle (void);
