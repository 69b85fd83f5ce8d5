/* A lane's events, newest first, as a GListModel of LanesMoment that follows the history.
 *
 * It knows only how many there are. A moment is empty at first, and is filled in if someone still
 * holds it when its turn comes, so a list of any length costs only what is on the screen.
 *
 * The signal "refreshed" () follows each look at the history.
 */
#pragma once

#include "lanes-facts.h"
#include "lanes-recording.h"

/* Has the properties "summary", "time" and "icon". */
#define LANES_TYPE_MOMENT (lanes_moment_get_type ())
G_DECLARE_FINAL_TYPE (LanesMoment, lanes_moment, LANES, MOMENT, LanesFacts)

#define LANES_TYPE_EVENT_LIST (lanes_event_list_get_type ())
G_DECLARE_FINAL_TYPE (LanesEventList, lanes_event_list, LANES, EVENT_LIST, GObject)

/* @lane is a name or an id. */
LanesEventList *lanes_event_list_new (const char *lane);

/* Looks at the history again. For its owner to call when that has grown. */
void lanes_event_list_refresh (LanesEventList *self);

/* NULL until it has been read. The list owns it until its next "refreshed". */
const LanesRecording *lanes_event_list_get_recording (LanesEventList *self);

/* The position in the history of the item at @index, and the index of a position. */
gint64 lanes_event_list_get_position (LanesEventList *self, guint index);
guint lanes_event_list_get_index (LanesEventList *self, gint64 position);
