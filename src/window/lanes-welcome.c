#include "config.h"

#include "lanes-welcome.h"

#include "lanes-default-image.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-template.h"

struct _LanesWelcome
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (LanesWelcome, lanes_welcome, ADW_TYPE_BIN)

LANES_SUSPENDS static gboolean
start_demo (GError **error)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), error);
  LanesBusDemo *demo;

  if (client == NULL)
    return FALSE;
  if (lanes_default_image_is_missing (client, LANES_TIER_CONTAINER) &&
      !lanes_default_image_build (client, LANES_TIER_CONTAINER, error))
    return FALSE;

  demo = lanes_bus_object_peek_demo (lanes_client_get_root (client));
  lanes_bus_demo_call_start (demo, 0, NULL, LANES_AWAIT);
  return lanes_bus_demo_call_start_finish (demo, NULL, lanes_await (), error);
}

LANES_SUSPENDS static void
try_demo (LanesWelcome *self)
{
  g_autoptr (GError) error = NULL;

  if (!start_demo (&error))
    lanes_report_error (error);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "welcome.demo", TRUE);
}

static void
on_demo (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesWelcome *self = LANES_WELCOME (widget);

  gtk_widget_action_set_enabled (widget, "welcome.demo", FALSE);
  lanes_fiber_spawn_for (self, try_demo);
}

static void
lanes_welcome_class_init (LanesWelcomeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "welcome.demo", NULL, on_demo);

  lanes_template_install (widget_class, "welcome");
}

static void
lanes_welcome_init (LanesWelcome *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
