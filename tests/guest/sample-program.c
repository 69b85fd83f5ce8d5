/* A GTK program for the guest to read. It prints a line when its button is pressed. */
#include <gtk/gtk.h>

static GtkWidget *
labelled (GtkWidget *widget, const char *label)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
  return widget;
}

static GtkWidget *
with_text (GtkWidget *editable, const char *text)
{
  gtk_editable_set_text (GTK_EDITABLE (editable), text);
  return editable;
}

static void
on_clicked (GtkWindow *window)
{
  g_print ("pressed\n");
  gtk_window_destroy (window);
}

int
main (void)
{
  GtkWidget *window;
  GtkWidget *button;
  GtkBox *box;

  gtk_init ();
  window = gtk_window_new ();
  box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 12));
  button = gtk_button_new_with_label ("Delete Everything");

  gtk_box_append (box, gtk_label_new ("Shown words"));
  gtk_box_append (box,
                  g_object_new (GTK_TYPE_LABEL, "label", "Hidden words", "visible", FALSE, NULL));
  gtk_box_append (box, labelled (with_text (gtk_entry_new (), "Ada"), "Name"));
  gtk_box_append (box, labelled (with_text (gtk_password_entry_new (), "hunter2"), "Secret"));
  gtk_box_append (box,
                  with_text (g_object_new (GTK_TYPE_ENTRY, "visibility", FALSE, NULL), "hunter2"));
  gtk_box_append (box, button);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_clicked), window);

  gtk_window_set_title (GTK_WINDOW (window), "Sample");
  gtk_window_set_child (GTK_WINDOW (window), GTK_WIDGET (box));
  gtk_window_present (GTK_WINDOW (window));
  while (g_list_model_get_n_items (gtk_window_get_toplevels ()) > 0)
    g_main_context_iteration (NULL, TRUE);
  return 0;
}
