/* Finding policies by name or by path, and reading them. Everything here blocks. */
#pragma once

#include "lanes-policy.h"

/* @name is a built-in policy, one in the instance's policies folder, or an absolute path. */
LanesPolicy *lanes_policy_load (const char *name, GError **error);

/* The built-in policies, the default first, and then the person's own. */
GStrv lanes_policy_list_names (void);

/* For an editor; these take names and no paths. See the D-Bus interface PolicyFiles. */
LanesPolicy *lanes_policy_load_draft (const char *name, const char *text, GError **error);
char *lanes_policy_read_text (const char *name, char **path, GError **error);
gboolean
lanes_policy_write_text (const char *name, const char *old_text, const char *text, GError **error);
char *lanes_policy_remove (const char *name, GError **error);
