/* One tool call at a time, made by the person and gated as an agent's is. */
#pragma once

#include <adwaita.h>

#include "lanes-lane-item.h"

#define LANES_TYPE_CALL_DIALOG (lanes_call_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LanesCallDialog, lanes_call_dialog, LANES, CALL_DIALOG, AdwWindow)

GtkWindow *lanes_call_dialog_new (LanesLaneItem *item);
