/* The choice of a policy, among the built-in ones and the person's own. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_POLICY_ROW (lanes_policy_row_get_type ())
G_DECLARE_FINAL_TYPE (LanesPolicyRow, lanes_policy_row, LANES, POLICY_ROW, AdwComboRow)

/* NULL until the daemon has listed them. */
const char *lanes_policy_row_get_name (LanesPolicyRow *self);
