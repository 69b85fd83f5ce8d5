/* The lanes in the history, also those that are gone. Choosing one opens its replay. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_HISTORY_DIALOG (lanes_history_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LanesHistoryDialog, lanes_history_dialog, LANES, HISTORY_DIALOG, AdwWindow)
