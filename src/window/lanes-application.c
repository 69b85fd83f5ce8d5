#include "config.h"

#include "lanes-application.h"

#include <glib/gi18n.h>

#include "lanes-notifier.h"
#include "lanes-paths.h"
#include "lanes-roster.h"
#include "lanes-settings.h"
#include "lanes-window.h"

struct _LanesApplication
{
  AdwApplication parent_instance;

  LanesNotifier *notifier;
};

G_DEFINE_FINAL_TYPE (LanesApplication, lanes_application, ADW_TYPE_APPLICATION)

static const struct
{
  const char *action;
  const char *keys[3];
} accelerators[] = {
  { "app.group-by-run", { "<Control>g" } },
  { "app.quit", { "<Control>q" } },
  { "win.back", { "<Alt>Left" } },
  { "win.fullscreen", { "F11" } },
  { "win.history", { "<Control>h" } },
  { "win.new-lane", { "<Control>n" } },
  { "win.next-waiting", { "<Control>j" } },
  { "win.pause-all", { "<Control>p" } },
  { "win.preferences", { "<Control>comma" } },
  { "win.resume-all", { "<Control><Shift>p" } },
  { "win.search", { "<Control>f" } },
  { "win.shortcuts", { "<Control>question" } },
  { "win.take-over", { "<Control>t" } },
  { "win.zoom-in", { "<Control>plus", "<Control>equal" } },
  { "win.zoom-out", { "<Control>minus", "<Control>KP_Subtract" } },
  { "win.zoom-reset", { "<Control>0" } },
  { "window.close", { "<Control>w" } },
};

static LanesWindow *
find_window (gpointer self)
{
  for (GList *link = gtk_application_get_windows (self); link != NULL; link = link->next)
    if (LANES_IS_WINDOW (link->data))
      return link->data;
  return NULL;
}

static LanesWindow *
present_window (gpointer self)
{
  LanesWindow *window = find_window (self);

  if (window == NULL)
    window = g_object_new (LANES_TYPE_WINDOW, "application", self, NULL);
  gtk_window_present (GTK_WINDOW (window));
  return window;
}

void
lanes_application_add_bar (GtkWidget *bar)
{
  LanesWindow *window = find_window (g_application_get_default ());

  if (window != NULL)
    lanes_window_add_bar (window, bar);
}

void
lanes_application_present_dialog (GtkWindow *dialog)
{
  lanes_window_present_dialog (present_window (g_application_get_default ()), dialog);
}

static LanesLaneItem *
find_lane (GVariant *name)
{
  return lanes_roster_find_lane (lanes_roster_get_default (), g_variant_get_string (name, NULL));
}

static void
open_lane (GSimpleAction *action, GVariant *name, gpointer self)
{
  if (find_lane (name) != NULL)
    lanes_window_open_lane (present_window (self), find_lane (name));
}

static void
end_lane (GSimpleAction *action, GVariant *name, gpointer self)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new ();

  if (find_lane (name) == NULL)
    return;
  g_ptr_array_add (items, find_lane (name));
  lanes_window_end_lanes (present_window (self), items);
}

static void
attend (GSimpleAction *action, GVariant *id, gpointer self)
{
  LanesWindow *window = present_window (self);
  LanesNeed *need =
      lanes_roster_find_need (lanes_roster_get_default (), g_variant_get_string (id, NULL));

  if (need != NULL)
    lanes_window_attend (window, need);
}

static void
report (GSimpleAction *action, GVariant *message, gpointer self)
{
  if (find_window (self) != NULL)
    lanes_window_report (find_window (self), g_variant_get_string (message, NULL));
}

static void
show_about (GSimpleAction *action, GVariant *unused, gpointer self)
{
  adw_show_about_window (GTK_WINDOW (present_window (self)), "application-name", _ ("Lanes"),
                         "application-icon", APP_ID, "version", PACKAGE_VERSION, "comments",
                         _ ("Disposable desktops for computer-use agents"), "developer-name",
                         _ ("The Lanes Project"), "license-type", GTK_LICENSE_GPL_3_0, NULL);
}

static void
quit (GSimpleAction *action, GVariant *unused, gpointer self)
{
  if (find_window (self) != NULL)
    gtk_window_close (GTK_WINDOW (find_window (self)));
}

static void
lanes_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "about", show_about },         { "attend", attend, "s" }, { "end-lane", end_lane, "s" },
    { "open-lane", open_lane, "s" }, { "quit", quit },          { "report", report, "s" },
  };
  static const char *const switches[] = { "group-by-run", "notify" };

  G_APPLICATION_CLASS (lanes_application_parent_class)->startup (application);

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    {
      g_autoptr (GAction) action =
          g_settings_create_action (lanes_settings_get_default (), switches[i]);

      g_action_map_add_action (G_ACTION_MAP (application), action);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), accelerators[i].action,
                                           accelerators[i].keys);
  LANES_APPLICATION (application)->notifier = lanes_notifier_new (GTK_APPLICATION (application));
}

static void
lanes_application_activate (GApplication *application)
{
  present_window (application);
}

static void
lanes_application_shutdown (GApplication *application)
{
  LanesClient *client = lanes_roster_get_client (lanes_roster_get_default ());

  /* What the person did last, such as ending a lane, may not have been sent yet. */
  if (client != NULL)
    g_dbus_connection_flush_sync (
        g_dbus_proxy_get_connection (G_DBUS_PROXY (lanes_client_get_fleet (client))), NULL, NULL);
  g_clear_object (&LANES_APPLICATION (application)->notifier);

  G_APPLICATION_CLASS (lanes_application_parent_class)->shutdown (application);
}

GApplication *
lanes_application_new (void)
{
  /* The name on the session bus, through which the desktop sends clicks on notifications, belongs
   * to the default instance. The doorbell is what keeps each instance to one window. */
  gboolean is_default = g_str_equal (lanes_instance_name (), "default");

  return g_object_new (LANES_TYPE_APPLICATION, "application-id", APP_ID, "flags",
                       is_default ? G_APPLICATION_DEFAULT_FLAGS : G_APPLICATION_NON_UNIQUE, NULL);
}

static void
lanes_application_class_init (LanesApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  application_class->startup = lanes_application_startup;
  application_class->activate = lanes_application_activate;
  application_class->shutdown = lanes_application_shutdown;
}

static void
lanes_application_init (LanesApplication *self)
{
}
