/* One task of a run: its outcome, its answer, and a way to try it again. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_RESULT_ROW (lanes_result_row_get_type ())
G_DECLARE_FINAL_TYPE (LanesResultRow, lanes_result_row, LANES, RESULT_ROW, GtkBox)

/* @json is a task as the daemon describes it. */
void lanes_result_row_show (LanesResultRow *self, const char *json);
