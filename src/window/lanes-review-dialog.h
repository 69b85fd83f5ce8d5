/* What a lane has changed in a folder that was copied in. Only what the person chooses comes out.
 */
#pragma once

#include <adwaita.h>

#include "lanes-client.h"

#define LANES_TYPE_REVIEW_DIALOG (lanes_review_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LanesReviewDialog, lanes_review_dialog, LANES, REVIEW_DIALOG, AdwWindow)

GtkWindow *
lanes_review_dialog_new (LanesBusFiles *files, const char *lane_path, const char *host_path);
