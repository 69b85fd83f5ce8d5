/* The window's own settings. They are kept in a file of the instance, and need no session bus. */
#pragma once

#include <gio/gio.h>

/* Fails if the schema was not installed. */
gboolean lanes_settings_open (GError **error);
GSettings *lanes_settings_get_default (void);
