/* budget, doctor and shutdown. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-fields.h"
#include "lanes-units.h"

static const LanesField budget_fields[] = {
  { "BudgetBytes", "budget_bytes", N_ ("Budget"), LANES_FIELD_SIZE },
  { "CommittedBytes", "committed_bytes", N_ ("Committed"), LANES_FIELD_SIZE },
  { "UsedBytes", "used_bytes", N_ ("In use"), LANES_FIELD_SIZE },
  { NULL },
};

gboolean
lanes_command_budget (LanesInvocation *invocation, GError **error)
{
  LanesBusFleet *fleet;
  guint64 bytes = 0;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (invocation->n_args > 0 && !lanes_size_parse (invocation->args[0], &bytes, error)) ||
      !lanes_invocation_connect (invocation, error))
    return FALSE;

  fleet = lanes_client_get_fleet (invocation->client);
  if (invocation->n_args > 0)
    {
      lanes_bus_fleet_call_set_budget (fleet, bytes, invocation->cancellable, LANES_AWAIT);
      if (!lanes_bus_fleet_call_set_budget_finish (fleet, lanes_await (), error))
        return FALSE;
    }

  lanes_fields_print (budget_fields, G_DBUS_PROXY (fleet), invocation->json);
  return TRUE;
}

static void
print_finding_json (const char *check, const char *health, const char *summary, const char *fix)
{
  g_autoptr (JsonObject) object = json_object_new ();

  lanes_json_set_text (object, "check", check);
  lanes_json_set_text (object, "health", health);
  lanes_json_set_text (object, "summary", summary);
  lanes_json_set_text (object, "fix", *fix != '\0' ? fix : NULL);
  lanes_print_json (object);
}

gboolean
lanes_print_findings (GVariant *findings, gboolean json)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  const char *check, *health, *summary, *fix;
  gboolean healthy = TRUE;
  GVariantIter iter;

  g_variant_iter_init (&iter, findings);
  while (g_variant_iter_next (&iter, "(&s&s&s&s)", &check, &health, &summary, &fix))
    {
      if (lanes_enum_from_nick (LANES_TYPE_HEALTH, health, LANES_HEALTH_WARNING) ==
          LANES_HEALTH_ERROR)
        healthy = FALSE;

      if (json)
        {
          print_finding_json (check, health, summary, fix);
          continue;
        }
      lanes_table_add (table, health, check, summary, NULL);
      if (*fix != '\0')
        lanes_table_add (table, "", "", fix, NULL);
    }
  lanes_table_print (table);
  return healthy;
}

gboolean
lanes_command_doctor (LanesInvocation *invocation, GError **error)
{
  g_autoptr (GVariant) findings = NULL;
  LanesBusFleet *fleet;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !lanes_invocation_connect (invocation, error))
    return FALSE;

  fleet = lanes_client_get_fleet (invocation->client);
  lanes_bus_fleet_call_diagnose (fleet, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_fleet_call_diagnose_finish (fleet, &findings, lanes_await (), error))
    return FALSE;

  if (!lanes_print_findings (findings, invocation->json))
    invocation->status = LANES_ERROR_UNAVAILABLE;
  return TRUE;
}

static gboolean
is_parked (LanesBusLane *lane)
{
  return lanes_enum_from_nick (LANES_TYPE_PARKING, lanes_bus_lane_get_parking (lane),
                               LANES_PARKING_NONE) != LANES_PARKING_NONE;
}

LANES_SUSPENDS static gboolean
remove_parked_lanes (LanesInvocation *invocation, GError **error)
{
  GListModel *lanes = lanes_client_get_lanes (invocation->client);

  for (guint i = g_list_model_get_n_items (lanes); i-- > 0;)
    {
      g_autoptr (LanesBusLane) lane = g_list_model_get_item (lanes, i);

      if (lane == NULL || !is_parked (lane))
        continue;
      lanes_bus_lane_call_remove (lane, invocation->cancellable, LANES_AWAIT);
      if (!lanes_bus_lane_call_remove_finish (lane, lanes_await (), error))
        return FALSE;
    }
  return TRUE;
}

static guint
count_parked_lanes (LanesInvocation *invocation)
{
  GListModel *lanes = lanes_client_get_lanes (invocation->client);
  guint count = 0;

  for (guint i = 0; i < g_list_model_get_n_items (lanes); i++)
    {
      g_autoptr (LanesBusLane) lane = g_list_model_get_item (lanes, i);

      count += is_parked (lane);
    }
  return count;
}

gboolean
lanes_command_shutdown (LanesInvocation *invocation, GError **error)
{
  gboolean all = FALSE;
  const GOptionEntry entries[] = {
    { "all", 'a', 0, G_OPTION_ARG_NONE, &all, N_ ("Remove parked lanes too") },
    G_OPTION_ENTRY_NULL,
  };
  LanesBusFleet *fleet;
  gboolean is_clean;
  guint kept;

  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      !lanes_invocation_connect_if_running (invocation, error))
    return FALSE;
  if (invocation->client == NULL)
    return TRUE;
  if (all && !remove_parked_lanes (invocation, error))
    return FALSE;

  kept = count_parked_lanes (invocation);
  if (kept > 0)
    lanes_print_note (
        ngettext ("%u parked lane is kept. “lanes shutdown --all” removes it too.",
                  "%u parked lanes are kept. “lanes shutdown --all” removes them too.", kept),
        kept);

  fleet = lanes_client_get_fleet (invocation->client);
  lanes_bus_fleet_call_shutdown (fleet, invocation->cancellable, LANES_AWAIT);
  is_clean = lanes_bus_fleet_call_shutdown_finish (fleet, lanes_await (), error);

  /* The connection closes as the daemon exits, which ends this loop. */
  while (lanes_invocation_wait (invocation, NULL))
    continue;
  return is_clean && !g_cancellable_set_error_if_cancelled (invocation->cancellable, error);
}
