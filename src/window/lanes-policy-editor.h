/* Edits a policy as the text that it is, so that nothing of a file is lost or rearranged. The
 * daemon checks the text as it is typed, and says what it would decide for a URL. */
#pragma once

#include <adwaita.h>

#include "lanes-client.h"

#define LANES_TYPE_POLICY_EDITOR (lanes_policy_editor_get_type ())
G_DECLARE_FINAL_TYPE (LanesPolicyEditor, lanes_policy_editor, LANES, POLICY_EDITOR, AdwWindow)

/* Returns once the editor is closed. @name is NULL for a new policy; a built-in one is copied. */
LANES_SUSPENDS void
lanes_policy_editor_run (GtkWidget *parent, LanesClient *client, const char *name);
