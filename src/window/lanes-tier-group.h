/* The choice of a tier, offered by threat. Each says what it costs, or why it cannot run here.
 *
 * The signal "changed" () follows the person's choice.
 */
#pragma once

#include <adwaita.h>

#include "lanes-model.h"

#define LANES_TYPE_TIER_GROUP (lanes_tier_group_get_type ())
G_DECLARE_FINAL_TYPE (LanesTierGroup, lanes_tier_group, LANES, TIER_GROUP, AdwPreferencesGroup)

LanesTier lanes_tier_group_get_tier (LanesTierGroup *self);
