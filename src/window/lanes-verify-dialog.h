/* Tests a lane's walls from inside, and shows what it found. */
#pragma once

#include <adwaita.h>

#include "lanes-client.h"

#define LANES_TYPE_VERIFY_DIALOG (lanes_verify_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LanesVerifyDialog, lanes_verify_dialog, LANES, VERIFY_DIALOG, AdwWindow)

GtkWindow *lanes_verify_dialog_new (LanesBusFiles *files);

/* The same for what a host needs to run lanes. */
GtkWindow *lanes_verify_dialog_new_for_host (const char *name);
GtkWindow *lanes_verify_dialog_new_for_computer (void);
