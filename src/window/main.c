#include "config.h"

#include <glib/gi18n.h>

#include "lanes-application.h"
#include "lanes-doorbell.h"
#include "lanes-error.h"
#include "lanes-heap.h"
#include "lanes-library-leak.h"
#include "lanes-paths.h"
#include "lanes-settings.h"

LANES_EXCUSE_LEAKS_OF_LOADING

/* Without a session bus, GTK 4.8 still tries the accessibility bus, and fails on every widget. */
static void
do_without_missing_bus (void)
{
  g_autoptr (GDBusConnection) bus = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, NULL);

  if (bus == NULL)
    g_setenv ("GTK_A11Y", "none", FALSE);
}

static gboolean
open_display (GError **error)
{
  if (gtk_init_check () && gdk_display_get_default () != NULL)
    return TRUE;
  return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("There is no display to open the window on. Run this in a desktop session, "
                        "or use the commands that “lanes --help” lists."));
}

static gboolean
on_ring (GApplication *application)
{
  g_application_activate (application);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocketService) doorbell = NULL;
  g_autoptr (GApplication) application = NULL;

  lanes_heap_share ();
  lanes_init_locale ();
  g_set_prgname (APP_ID);
  g_set_application_name (_ ("Lanes"));

  if (lanes_instance_check (&error) && open_display (&error) && lanes_settings_open (&error))
    doorbell = lanes_doorbell_claim (&error);
  if (error != NULL)
    {
      g_printerr ("lanes: %s\n", error->message);
      return lanes_error_classify (error);
    }
  if (doorbell == NULL)
    return EXIT_SUCCESS;

  do_without_missing_bus ();
  application = lanes_application_new ();
  g_signal_connect_object (doorbell, "incoming", G_CALLBACK (on_ring), application,
                           G_CONNECT_SWAPPED);
  return g_application_run (application, argc, argv);
}
