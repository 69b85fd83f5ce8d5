/* Asking the person for a file, from a fiber. */
#pragma once

#include <gtk/gtk.h>

#include "lanes-fiber.h"

/* Over the window of @widget. @suggested_name is for saving. NULL if the person cancels. */
LANES_SUSPENDS GFile *lanes_choose_file (GtkWidget *widget,
                                         GtkFileChooserAction action,
                                         const char *title,
                                         const char *suggested_name);
