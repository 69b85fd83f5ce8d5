/* The outcome and answer of each task of a run, kept up to date while the run goes on. */
#pragma once

#include <adwaita.h>

#include "lanes-client.h"

#define LANES_TYPE_RESULTS_DIALOG (lanes_results_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LanesResultsDialog, lanes_results_dialog, LANES, RESULTS_DIALOG, AdwWindow)

GtkWindow *lanes_results_dialog_new (LanesBusRun *run);
