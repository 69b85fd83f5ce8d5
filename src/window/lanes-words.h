/* The window's words for the values that the daemon sends as nicks. */
#pragma once

#include "lanes-model.h"

const char *lanes_tier_get_title (LanesTier tier);
const char *lanes_task_state_get_title (LanesTaskState state);
const char *lanes_task_state_get_icon (LanesTaskState state);
