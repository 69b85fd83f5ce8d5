/* What the browser's pages have logged and nobody has read yet: console messages, exceptions and
 * failed requests. It outlives a run of the browser. */
#pragma once

#include "lanes-devtools.h"

#define LANES_TYPE_CONSOLE (lanes_console_get_type ())
G_DECLARE_FINAL_TYPE (LanesConsole, lanes_console, LANES, CONSOLE, GObject)

LanesConsole *lanes_console_new (void);
void lanes_console_listen (LanesConsole *self, LanesDevtools *devtools);

/* A line for each entry since the last call. */
char *lanes_console_take (LanesConsole *self);
