#include "config.h"

#include "lanes-dialog.h"

static void
fit (GtkWindow *dialog, GtkWindow *parent)
{
  int width, height;

  while (gtk_window_get_transient_for (parent) != NULL)
    parent = gtk_window_get_transient_for (parent);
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

void
lanes_dialog_present (GtkWindow *dialog, GtkWidget *widget)
{
  GtkWindow *parent = GTK_WINDOW (gtk_widget_get_root (widget));

  fit (dialog, parent);
  gtk_window_set_transient_for (dialog, parent);
  g_signal_connect_after (dialog, "unrealize", G_CALLBACK (forget_parent), NULL);
  gtk_window_present (dialog);
}
