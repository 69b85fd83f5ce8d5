/* Gives a lane's actions, approvals and end their frames in the history.
 *
 * It uses the picture that the agent was given. Where there is none it takes one in the background,
 * so no call ever waits for it. From the start of a takeover until the agent has next used the
 * screen it keeps nothing, since the screen shows what the person left there. The lane owns it.
 */
#pragma once

#include "lanes-lane.h"

#define LANES_TYPE_RECORDER (lanes_recorder_get_type ())
G_DECLARE_FINAL_TYPE (LanesRecorder, lanes_recorder, LANES, RECORDER, GObject)

/* The recorder of @lane, made when it is first asked for. */
LanesRecorder *lanes_recorder_for_lane (LanesLane *lane);

/* For a screen that a person may have had, such as that of a lane from an earlier daemon. */
void lanes_recorder_withhold (LanesRecorder *self);
gboolean lanes_recorder_is_withholding (LanesRecorder *self);

/* Grows whenever what a person left may have come back, as in a fork or after a rollback. */
guint lanes_recorder_count_withholdings (LanesRecorder *self);

/* The agent has looked at the screen or acted on it, in a turn that no takeover cut short. */
void lanes_recorder_note_screen_use (LanesRecorder *self);

/* @picture is of the whole screen after @action, or NULL for the recorder to take one. */
void lanes_recorder_finish_action (LanesRecorder *self, LanesEvent *action, GBytes *picture);

/* For a lane that ends or parks, once its screen is disconnected. */
LANES_SUSPENDS void lanes_recorder_keep_last_frame (LanesRecorder *self);
