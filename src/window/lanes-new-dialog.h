/* New lanes. As the person chooses, it asks the daemon what would happen, and says so. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_NEW_DIALOG (lanes_new_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LanesNewDialog, lanes_new_dialog, LANES, NEW_DIALOG, AdwWindow)
