/* Showing a dialog over a window, which may be a dialog itself. */
#pragma once

#include <gtk/gtk.h>

/* Over the window of @widget, and no larger than the application's. */
void lanes_dialog_present (GtkWindow *dialog, GtkWidget *widget);

/* The last of the dialogs that are stacked on @window, or @window if there is none. */
GtkWindow *lanes_dialog_find_front (GtkWindow *window);

/* Makes the key of the main window's @action, a static string, work in @dialog too. */
void lanes_dialog_lend_shortcut (GtkWindow *dialog, const char *action);
