/* The main page: the grid of all lanes, and the queue of what waits for the person. */
#pragma once

#include <gtk/gtk.h>

#include "lanes-lane-item.h"

#define LANES_TYPE_OVERVIEW (lanes_overview_get_type ())
G_DECLARE_FINAL_TYPE (LanesOverview, lanes_overview, LANES, OVERVIEW, GtkBox)

void lanes_overview_search (LanesOverview *self);
void lanes_overview_zoom (LanesOverview *self, gboolean larger);
void lanes_overview_focus_lane (LanesOverview *self, LanesLaneItem *item);
