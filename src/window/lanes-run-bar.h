/* One line above the grid for a run: how far it is, its results, and a way to stop it. */
#pragma once

#include <adwaita.h>

#include "lanes-client.h"

#define LANES_TYPE_RUN_BAR (lanes_run_bar_get_type ())
G_DECLARE_FINAL_TYPE (LanesRunBar, lanes_run_bar, LANES, RUN_BAR, GtkBox)

GtkWidget *lanes_run_bar_new (LanesBusRun *run);
