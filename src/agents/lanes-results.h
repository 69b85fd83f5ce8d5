/* A run's results: a row for each task, with its input, its outcome and its answer. */
#pragma once

#include "lanes-json.h"
#include "lanes-run-plan.h"

/* A task's line in each of the two files. It never changes, so a worker thread may read it. */
typedef struct _LanesResultRow LanesResultRow;

/* @record is from lanes_task_dup_record(). */
LanesResultRow *
lanes_result_row_new (const LanesRunPlan *plan, const LanesPlannedTask *task, JsonObject *record);
LanesResultRow *lanes_result_row_ref (LanesResultRow *self);
void lanes_result_row_unref (LanesResultRow *self);

char *lanes_results_format_csv (const LanesRunPlan *plan, GPtrArray *rows);

/* Makes the plan's folder for results, and renames any that are in it so that none is lost. */
gboolean lanes_results_make_room (const LanesRunPlan *plan, const char *run_id, GError **error);

/* Replaces results.csv and results.jsonl in that folder. It may run on a worker thread. */
gboolean lanes_results_save (const LanesRunPlan *plan, GPtrArray *rows, GError **error);
