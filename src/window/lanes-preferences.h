/* Preferences: pages of shelves. */
#pragma once

#include <gtk/gtk.h>

GtkWindow *lanes_preferences_new (void);
