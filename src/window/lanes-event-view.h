/* Shows a LanesEventList, and keeps it up to date while it is in view.
 *
 * The signal "chosen" (gint64 position) says that the person has picked an event: by selecting it,
 * or with the property "opens" by a click or Enter.
 */
#pragma once

#include <adwaita.h>

#include "lanes-event-list.h"

#define LANES_TYPE_EVENT_VIEW (lanes_event_view_get_type ())
G_DECLARE_FINAL_TYPE (LanesEventView, lanes_event_view, LANES, EVENT_VIEW, AdwBin)

/* @events may be NULL. */
void lanes_event_view_set_events (LanesEventView *self, LanesEventList *events);

/* Selects the event and scrolls to it, without "chosen". */
void lanes_event_view_select (LanesEventView *self, gint64 position);
