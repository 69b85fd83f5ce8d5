/* A run on disk, so that it can be continued: its plan, and a log of its tasks' records.
 *
 * The last record of a task counts. A task's start is on disk before its agent acts.
 */
#pragma once

#include "lanes-condition.h"
#include "lanes-json.h"
#include "lanes-run-plan.h"

/* A new id that no stored run has. */
char *lanes_ledger_choose_id (void);

LANES_SUSPENDS gboolean lanes_ledger_write_plan (const char *id,
                                                 const LanesRunPlan *plan,
                                                 GError **error);
LANES_SUSPENDS gboolean lanes_ledger_append (const char *id, JsonObject *record, GError **error);

/* The plan. @records gets a JsonObject for each record, oldest first. */
LANES_SUSPENDS LanesRunPlan *
lanes_ledger_read (const char *id, GPtrArray **records, GError **error);

/* The id of the run that last had a lane called @lane_name, or NULL. */
LANES_SUSPENDS char *lanes_ledger_find_lane (const char *lane_name);

/* Another file of JSON lines in the run's folder. Appending to it does not wait for the disk, and
 * reading gives a JsonObject for each whole line. */
LANES_SUSPENDS gboolean lanes_ledger_append_lines (const char *id,
                                                   const char *file,
                                                   const char *text,
                                                   GError **error);
LANES_SUSPENDS GPtrArray *lanes_ledger_read_lines (const char *id, const char *file);
LANES_SUSPENDS void lanes_ledger_remove_file (const char *id, const char *file);
