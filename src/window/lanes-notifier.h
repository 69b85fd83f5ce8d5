/* A desktop notification for each lane that comes to need the person while they look elsewhere.
 *
 * It is withdrawn once the need is met. It opens the question, and cannot answer it.
 */
#pragma once

#include <gtk/gtk.h>

#define LANES_TYPE_NOTIFIER (lanes_notifier_get_type ())
G_DECLARE_FINAL_TYPE (LanesNotifier, lanes_notifier, LANES, NOTIFIER, GObject)

/* @application must outlive it. Finalizing it withdraws everything. */
LanesNotifier *lanes_notifier_new (GtkApplication *application);
