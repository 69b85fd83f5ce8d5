/* The card of one LanesNeed in the waiting queue. It can deny, and never allow. */
#pragma once

#include <adwaita.h>

#include "lanes-need.h"

#define LANES_TYPE_NEED_ROW (lanes_need_row_get_type ())
G_DECLARE_FINAL_TYPE (LanesNeedRow, lanes_need_row, LANES, NEED_ROW, GtkBox)

GtkWidget *lanes_need_row_new (LanesNeed *need);
