/* Finding policies by name or by path, and reading them. Everything here blocks. */
#pragma once

#include "lanes-policy.h"

/* @name is a built-in policy, one in the instance's policies folder, or an absolute path. */
LanesPolicy *lanes_policy_load (const char *name, GError **error);

/* The built-in policies, the default first, and then the person's own. */
GStrv lanes_policy_list_names (void);
