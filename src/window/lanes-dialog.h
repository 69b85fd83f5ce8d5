/* Showing a dialog over a window, which may be a dialog itself. */
#pragma once

#include <gtk/gtk.h>

/* Over the window of @widget, and no larger than the application's. */
void lanes_dialog_present (GtkWindow *dialog, GtkWidget *widget);
