#include "config.h"

#include "lanes-job.h"

#include <glib/gi18n.h>

#include "lanes-application.h"
#include "lanes-report.h"
#include "lanes-work-bar.h"

LANES_SUSPENDS static GVariant *
call (const char *lane_name,
      const char *method,
      GVariant *arguments,
      GCancellable *cancellable,
      GError **error)
{
  g_autofree char *member = g_strconcat (APP_ID ".", method, NULL);
  g_autoptr (LanesClient) client = lanes_work_connect (cancellable, error);
  LanesBusLane *lane = client != NULL ? lanes_client_find_lane (client, lane_name, error) : NULL;
  g_autoptr (GDBusProxy) proxy = NULL;

  if (!g_set_object (&proxy, G_DBUS_PROXY (lane)))
    return NULL;
  g_dbus_proxy_call (proxy, member, arguments, G_DBUS_CALL_FLAGS_NONE, G_MAXINT, cancellable,
                     LANES_AWAIT);
  return g_dbus_proxy_call_finish (proxy, lanes_await (), error);
}

void
lanes_job_run (LanesLaneItem *item,
               const char *method,
               GVariant *arguments,
               const char *doing,
               const char *done)
{
  g_autoptr (GVariant) owned = arguments != NULL ? g_variant_ref_sink (arguments) : NULL;
  g_autoptr (LanesWorkBar) bar = g_object_ref_sink (g_object_new (LANES_TYPE_WORK_BAR, NULL));
  g_autoptr (GCancellable) cancellable = lanes_work_bar_begin (bar, doing);
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply = NULL;

  lanes_application_add_bar (GTK_WIDGET (bar));
  reply = call (lanes_lane_item_get_name (item), method, owned, cancellable, &error);
  gtk_widget_unparent (GTK_WIDGET (bar));
  if (reply != NULL)
    lanes_report_message (done);
  else if (g_cancellable_is_cancelled (cancellable))
    lanes_report_message (_ ("Stopped."));
  else
    lanes_report_error (error);
}
