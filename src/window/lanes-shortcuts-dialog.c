#include "config.h"

#include "lanes-shortcuts-dialog.h"

#include <adwaita.h>
#include <glib/gi18n.h>

/* A row without keys is a heading. */
static const struct
{
  const char *title;
  const char *keys;
} rows[] = {
  { N_ ("All Lanes") },
  { N_ ("New Lane"), "<Control>n" },
  { N_ ("History"), "<Control>h" },
  { N_ ("Preferences"), "<Control>comma" },
  { N_ ("Next Waiting Lane"), "<Control>j" },
  { N_ ("Pause All"), "<Control>p" },
  { N_ ("Resume All"), "<Control><Shift>p" },
  { N_ ("The Grid") },
  { N_ ("Search"), "<Control>f" },
  { N_ ("Larger Tiles"), "<Control>plus" },
  { N_ ("Smaller Tiles"), "<Control>minus" },
  { N_ ("Tiles That Fit"), "<Control>0" },
  { N_ ("Group by Run"), "<Control>g" },
  { N_ ("Select All"), "<Control>a" },
  { N_ ("Stop Selecting"), "Escape" },
  { N_ ("One Lane") },
  { N_ ("Take Over"), "<Control>t" },
  { N_ ("Leave Its Keyboard"), "Control_L&Alt_L" },
  { N_ ("Full Screen"), "F11" },
  { N_ ("Back to All Lanes"), "<Alt>Left" },
  { N_ ("General") },
  { N_ ("Keyboard Shortcuts"), "<Control>question" },
  { N_ ("Close Window"), "<Control>w" },
  { N_ ("Quit"), "<Control>q" },
};

static GtkWidget *
create_row (const char *title, const char *keys)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, NULL);

  adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                             g_object_new (GTK_TYPE_SHORTCUT_LABEL, "accelerator", keys, "valign",
                                           GTK_ALIGN_CENTER, NULL));
  return row;
}

GtkWindow *
lanes_shortcuts_dialog_new (void)
{
  AdwPreferencesWindow *window = g_object_new (
      ADW_TYPE_PREFERENCES_WINDOW, "title", _ ("Keyboard Shortcuts"), "search-enabled", FALSE,
      "destroy-with-parent", TRUE, "default-width", 480, "default-height", 720, NULL);
  AdwPreferencesPage *page = ADW_PREFERENCES_PAGE (adw_preferences_page_new ());
  AdwPreferencesGroup *group = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (rows[i].keys != NULL)
      adw_preferences_group_add (group, create_row (_ (rows[i].title), rows[i].keys));
    else
      {
        group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", _ (rows[i].title), NULL);
        adw_preferences_page_add (page, group);
      }
  adw_preferences_window_add (window, page);
  return GTK_WINDOW (window);
}
