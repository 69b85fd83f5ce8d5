/* A run's results: a row for each task, with its input, its outcome and its answer.
 *
 * @records has one JsonObject of lanes_task_get_record() for each task. Each function may run on a
 * worker thread.
 */
#pragma once

#include "lanes-json.h"
#include "lanes-run-plan.h"

char *lanes_results_format_csv (const LanesRunPlan *plan, GPtrArray *records);

/* Makes the plan's folder for results, and renames any that are in it so that none is lost. */
gboolean lanes_results_make_room (const LanesRunPlan *plan, const char *run_id, GError **error);

/* Replaces results.csv and results.jsonl in that folder. */
gboolean lanes_results_save (const LanesRunPlan *plan, GPtrArray *records, GError **error);
