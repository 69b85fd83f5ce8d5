#include "config.h"

#include "lanes-report.h"

#include "lanes-error.h"
#include "lanes-text.h"

#define MAX_MESSAGE 600

char *
lanes_report_describe (const GError *error)
{
  g_autoptr (GError) plain = g_error_copy (error);

  g_dbus_error_strip_remote_error (plain);
  return lanes_text_block (plain->message, MAX_MESSAGE);
}

void
lanes_report_message (const char *message)
{
  g_action_group_activate_action (G_ACTION_GROUP (g_application_get_default ()), "report",
                                  g_variant_new_string (message));
}

void
lanes_report_error (const GError *error)
{
  g_autofree char *message = lanes_report_describe (error);

  if (!lanes_error_is_cancelled (error))
    lanes_report_message (message);
}

void
lanes_report_in_label (GtkLabel *label, const GError *error)
{
  g_autofree char *message = error != NULL ? lanes_report_describe (error) : NULL;

  gtk_label_set_text (label, message != NULL ? message : "");
}

void
lanes_report_outcome (gpointer proxy, GAsyncResult *result, const char *message)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply = g_dbus_proxy_call_finish (G_DBUS_PROXY (proxy), result, &error);

  if (reply == NULL)
    lanes_report_error (error);
  else if (message != NULL)
    lanes_report_message (message);
}

void
lanes_report_call (GObject *proxy, GAsyncResult *result, gpointer unused)
{
  lanes_report_outcome (proxy, result, NULL);
}
