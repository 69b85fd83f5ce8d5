/* One question from a lane, and the only place in the window where anything is allowed.
 *
 * No button is the default, and closing decides nothing. The allow buttons sleep for a moment
 * whenever the card changes, and allow only the revision that is shown.
 */
#pragma once

#include <adwaita.h>

#include "lanes-need.h"

#define LANES_TYPE_APPROVAL_DIALOG (lanes_approval_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LanesApprovalDialog, lanes_approval_dialog, LANES, APPROVAL_DIALOG, AdwWindow)

/* @need must have an approval. The dialog closes when that ends. */
GtkWindow *lanes_approval_dialog_new (LanesNeed *need);
