/* The meter of the memory budget, which opens to explain it and to change it. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_BUDGET_BUTTON (lanes_budget_button_get_type ())
G_DECLARE_FINAL_TYPE (LanesBudgetButton, lanes_budget_button, LANES, BUDGET_BUTTON, AdwBin)
