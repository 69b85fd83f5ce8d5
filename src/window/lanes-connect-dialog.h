/* The lines that give an agent of the person's own a lane, ready to copy. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_CONNECT_DIALOG (lanes_connect_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LanesConnectDialog, lanes_connect_dialog, LANES, CONNECT_DIALOG, AdwWindow)
