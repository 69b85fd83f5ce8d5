/* One site that a lane has tried, with a button to allow it or to block it. */
#pragma once

#include <adwaita.h>

#include "lanes-client.h"

#define LANES_TYPE_SITE_ROW (lanes_site_row_get_type ())
G_DECLARE_FINAL_TYPE (LanesSiteRow, lanes_site_row, LANES, SITE_ROW, GtkListBoxRow)

LanesSiteRow *lanes_site_row_new (LanesBusSites *sites, const char *site);
void lanes_site_row_update (LanesSiteRow *self, guint reached, guint denied, gboolean refused);
