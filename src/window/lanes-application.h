/* The application: its one window, its shortcuts, and the actions that notifications use too. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_APPLICATION (lanes_application_get_type ())
G_DECLARE_FINAL_TYPE (LanesApplication, lanes_application, LANES, APPLICATION, AdwApplication)

GApplication *lanes_application_new (void);

/* For the one window, from code that has no widget to find it by. */
void lanes_application_add_bar (GtkWidget *bar);
void lanes_application_present_dialog (GtkWindow *dialog);
