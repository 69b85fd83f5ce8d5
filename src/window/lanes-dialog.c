#include "config.h"

#include "lanes-dialog.h"

#include <adwaita.h>

#define LEAST_HEADING_WIDTH 100

static GtkWindow *
find_main_window (GtkWindow *window)
{
  while (gtk_window_get_transient_for (window) != NULL)
    window = gtk_window_get_transient_for (window);
  return window;
}

GtkWindow *
lanes_dialog_find_front (GtkWindow *window)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link != NULL; link = link->next)
    if (gtk_window_get_transient_for (link->data) == window && gtk_widget_get_visible (link->data))
      return lanes_dialog_find_front (link->data);
  return window;
}

static gboolean
activate_in_main_window (GtkWidget *dialog, GVariant *unused, gpointer action)
{
  return gtk_widget_activate_action (GTK_WIDGET (find_main_window (GTK_WINDOW (dialog))), action,
                                     NULL);
}

void
lanes_dialog_lend_shortcut (GtkWindow *dialog, const char *action)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();
  g_auto (GStrv) keys = gtk_application_get_accels_for_action (
      GTK_APPLICATION (g_application_get_default ()), action);

  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (controller),
      gtk_shortcut_new (
          gtk_shortcut_trigger_parse_string (keys[0]),
          gtk_callback_action_new (activate_in_main_window, (gpointer) action, NULL)));
  gtk_widget_add_controller (GTK_WIDGET (dialog), controller);
}

static void
fit (GtkWindow *dialog, GtkWindow *parent)
{
  int width, height;

  gtk_window_get_default_size (dialog, &width, &height);
  if (width > 0 && gtk_widget_get_width (GTK_WIDGET (parent)) > 0)
    gtk_window_set_default_size (dialog, MIN (width, gtk_widget_get_width (GTK_WIDGET (parent))),
                                 MIN (height, gtk_widget_get_height (GTK_WIDGET (parent))));
}

/* A dialog that is closed but still referenced must not point at a window that may go first. */
static void
forget_parent (GtkWindow *dialog)
{
  gtk_window_set_transient_for (dialog, NULL);
}

/* Libadwaita 1.7 has a large and a small heading, and measures both for the least width of either.
 * GTK warns unless that is the same. */
static void
even_out_headings (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget) && (gtk_widget_has_css_class (widget, "title-2") ||
                                gtk_widget_has_css_class (widget, "title-4")))
    g_object_set (widget, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "width-request",
                  LEAST_HEADING_WIDTH, NULL);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    even_out_headings (child);
}

void
lanes_dialog_present (GtkWindow *dialog, GtkWidget *widget)
{
  GtkWindow *parent = GTK_WINDOW (gtk_widget_get_root (widget));

  /* No dialog stands between the person and pausing everything. */
  lanes_dialog_lend_shortcut (dialog, "win.pause-all");
  if (ADW_IS_MESSAGE_DIALOG (dialog))
    even_out_headings (GTK_WIDGET (dialog));
  fit (dialog, find_main_window (parent));
  gtk_window_set_transient_for (dialog, parent);
  g_signal_connect_after (dialog, "unrealize", G_CALLBACK (forget_parent), NULL);
  gtk_window_present (dialog);
}
