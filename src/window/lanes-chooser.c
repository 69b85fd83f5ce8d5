#include "config.h"

#include "lanes-chooser.h"

static void
on_response (GtkNativeDialog *chooser, int response, GTask *task)
{
  g_task_return_boolean (task, response == GTK_RESPONSE_ACCEPT);
}

LANES_SUSPENDS GFile *
lanes_choose_file (GtkWidget *widget,
                   GtkFileChooserAction action,
                   const char *title,
                   const char *suggested_name)
{
  g_autoptr (GtkFileChooserNative) chooser = gtk_file_chooser_native_new (
      title, GTK_WINDOW (gtk_widget_get_root (widget)), action, NULL, NULL);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, LANES_AWAIT);

  if (suggested_name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), suggested_name);
  g_signal_connect (chooser, "response", G_CALLBACK (on_response), task);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));

  if (!g_task_propagate_boolean (G_TASK (lanes_await ()), NULL))
    return NULL;
  return gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser));
}
