/* One frame of the history, as large as fits, with the mark of its event drawn on it. */
#pragma once

#include <gtk/gtk.h>

#include "lanes-recording.h"

#define LANES_TYPE_FRAME_VIEW (lanes_frame_view_get_type ())
G_DECLARE_FINAL_TYPE (LanesFrameView, lanes_frame_view, LANES, FRAME_VIEW, GtkWidget)

/* @frame may be 0 for none, and @marked NULL. If it fails, nothing is shown. */
LANES_SUSPENDS gboolean lanes_frame_view_show (LanesFrameView *self,
                                               LanesClient *client,
                                               const char *lane_id,
                                               gint64 frame,
                                               JsonObject *marked,
                                               GError **error);
