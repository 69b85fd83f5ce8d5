/* The form that copies a file or a folder into a lane, with the choices of `lanes copy-in`. */
#pragma once

#include <gtk/gtk.h>

#include "lanes-fiber.h"

/* Over the window of @parent. Returns once the form has closed. */
LANES_SUSPENDS void
lanes_copy_form_run (GtkWidget *parent, const char *lane_name, const char *path);
