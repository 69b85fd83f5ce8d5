/* The list of keyboard shortcuts. GTK's own window for it does not fit a narrow screen. */
#pragma once

#include <gtk/gtk.h>

GtkWindow *lanes_shortcuts_dialog_new (void);
