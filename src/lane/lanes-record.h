/* The stored form of a lane: the folder lanes/ID of the instance's state.
 *
 *   lane.json    its options, plan, token, state and ties, and what has changed its gate
 *   stale.json   the same, renamed because a later change could not be written
 *   policy.json  its policy as it was read
 *   frame.gz     the last frame of a parked lane
 */
#pragma once

#include "lanes-lane-private.h"

/* Starts keeping the record of @lane. */
void lanes_record_keep (LanesLane *lane);

/* The ids of all records, whole or not. */
GStrv lanes_record_list (void);

/* The lane as it was recorded, with no backend and nothing looking after it. @shared lends it the
 * authority and the approvals. The error is G_FILE_ERROR_NOENT for a record that was never
 * finished, and LANES_ERROR_UNAVAILABLE for a newer format. */
LANES_SUSPENDS LanesLane *lanes_record_load (const char *id,
                                             LanesHistory *history,
                                             const LanesLaneParts *shared,
                                             GError **error);

LANES_SUSPENDS void lanes_record_remove (const char *id);

/* Both are best effort: a lane without its frame only shows none. */
LANES_SUSPENDS void lanes_record_save_frame (LanesLane *lane);
LANES_SUSPENDS void lanes_record_load_frame (LanesLane *lane);

/* lanes-record-format.c: the members of lane.json but for the version and the gate. */
JsonObject *lanes_record_describe (LanesLane *lane);
gboolean lanes_record_read_parts (JsonObject *record, LanesLaneParts *parts, GError **error);
void lanes_record_read_state (JsonObject *record, LanesLane *lane);
