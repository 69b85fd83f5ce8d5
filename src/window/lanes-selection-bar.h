/* What can be done to several lanes at once. It acts only on selected lanes that are shown. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_SELECTION_BAR (lanes_selection_bar_get_type ())
G_DECLARE_FINAL_TYPE (LanesSelectionBar, lanes_selection_bar, LANES, SELECTION_BAR, AdwBin)

/* A model of the LanesLaneItem that are shown. Call it once. */
void lanes_selection_bar_bind_model (LanesSelectionBar *self, GListModel *shown);

void lanes_selection_bar_select_all (LanesSelectionBar *self);
