/* The one window: the overview, the page of a lane, and the dialogs over them. */
#pragma once

#include <adwaita.h>

#include "lanes-lane-item.h"

#define LANES_TYPE_WINDOW (lanes_window_get_type ())
G_DECLARE_FINAL_TYPE (LanesWindow, lanes_window, LANES, WINDOW, AdwApplicationWindow)

/* Closes the dialog that was open, if any. */
void lanes_window_present_dialog (LanesWindow *self, GtkWindow *dialog);

void lanes_window_open_lane (LanesWindow *self, LanesLaneItem *item);

/* Shows the question, or the lane that is in trouble. */
void lanes_window_attend (LanesWindow *self, LanesNeed *need);

/* Ends the LanesLaneItem in @items, with a moment in which to undo it. */
void lanes_window_end_lanes (LanesWindow *self, GPtrArray *items);

/* At the foot of every page, until the caller unparents it. */
void lanes_window_add_bar (LanesWindow *self, GtkWidget *bar);

/* @message is plain text. */
void lanes_window_report (LanesWindow *self, const char *message);
