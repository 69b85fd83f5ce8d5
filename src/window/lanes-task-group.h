/* The choice of an agent, or of none, and of its tasks: typed, or from a file.
 *
 * The signal "changed" () follows every change that could alter the plan.
 */
#pragma once

#include <adwaita.h>

#include "lanes-run-plan.h"

#define LANES_TYPE_TASK_GROUP (lanes_task_group_get_type ())
G_DECLARE_FINAL_TYPE (LanesTaskGroup, lanes_task_group, LANES, TASK_GROUP, AdwPreferencesGroup)

gboolean lanes_task_group_has_agent (LanesTaskGroup *self);

/* With an agent only. The plan has the default lane options. */
LanesRunPlan *lanes_task_group_dup_plan (LanesTaskGroup *self, GError **error);

/* The window's environment, with the key that the person typed, if any. */
GStrv lanes_task_group_dup_environment (LanesTaskGroup *self);
