/* A bar for one piece of long work at a time: its progress, a way to cancel it, and then how it
 * came out. Closing its window cancels the work too; only its button emits "stopped" (). */
#pragma once

#include <adwaita.h>

#include "lanes-client.h"

#define LANES_TYPE_WORK_BAR (lanes_work_bar_get_type ())
G_DECLARE_FINAL_TYPE (LanesWorkBar, lanes_work_bar, LANES, WORK_BAR, AdwBin)

/* The caller owns a reference to the result. */
GCancellable *lanes_work_bar_begin (LanesWorkBar *self, const char *title);

/* @stage may be NULL. Until there is a @fraction from 0 to 1, the bar pulses. */
void lanes_work_bar_show_progress (LanesWorkBar *self, const char *stage, double fraction);

/* Shows @error, or else @message, or else nothing. Both may be NULL. */
void lanes_work_bar_end (LanesWorkBar *self, const char *message, const GError *error);

/* A connection for one piece of work. The daemon stops what it does for a caller that has gone, so
 * dropping this after a cancelled call really cancels it. */
LANES_SUSPENDS LanesClient *lanes_work_connect (GCancellable *cancellable, GError **error);

/* The Files of a lane on such a connection, which owns the result. @client may be NULL. */
LanesBusFiles *lanes_work_find_files (LanesClient *client, const char *lane_name, GError **error);

/* The name of the lane that @files belongs to. */
char *lanes_work_dup_lane_name (LanesBusFiles *files);
