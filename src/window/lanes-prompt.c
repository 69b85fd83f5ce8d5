#include "config.h"

#include "lanes-prompt.h"

#include <glib/gi18n.h>

#include "lanes-application.h"

static void
on_response (AdwMessageDialog *dialog, const char *response, GTask *task)
{
  g_signal_handlers_disconnect_by_data (dialog, task);
  g_task_return_boolean (task, g_str_equal (response, "agree"));
}

LANES_SUSPENDS gboolean
lanes_prompt_ask (const LanesPrompt *prompt)
{
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG (adw_message_dialog_new (NULL, prompt->heading, prompt->body));
  g_autoptr (GTask) task = g_task_new (NULL, NULL, LANES_AWAIT);

  adw_message_dialog_add_responses (dialog, "cancel", _ ("_Cancel"), "agree", prompt->verb, NULL);
  adw_message_dialog_set_response_appearance (
      dialog, "agree", prompt->destructive ? ADW_RESPONSE_DESTRUCTIVE : ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, prompt->destructive ? "cancel" : "agree");
  adw_message_dialog_set_close_response (dialog, "cancel");
  adw_message_dialog_set_extra_child (dialog, prompt->field);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), task);
  lanes_application_present_dialog (GTK_WINDOW (dialog));
  if (prompt->field != NULL)
    gtk_widget_grab_focus (prompt->field);

  return g_task_propagate_boolean (G_TASK (lanes_await ()), NULL);
}

LANES_SUSPENDS char *
lanes_prompt_ask_text (const LanesPrompt *prompt, const char *name, const char *suggestion)
{
  g_autoptr (GtkWidget) entry =
      g_object_ref_sink (g_object_new (GTK_TYPE_ENTRY, "text", suggestion, "placeholder-text", name,
                                       "activates-default", TRUE, NULL));
  LanesPrompt with_entry = *prompt;

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  with_entry.field = entry;
  return lanes_prompt_ask (&with_entry) ? g_strdup (gtk_editable_get_text (GTK_EDITABLE (entry)))
                                        : NULL;
}
