/* list and show. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-fields.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define AGENT APP_ID ".Agent"
#define FORKS APP_ID ".Forks"
#define MAX_STATUS_CHARS 80

static const LanesField lane_fields[] = {
  { "Name", "name", N_ ("Name") },
  { "Tier", "tier", N_ ("Tier") },
  { "Kind", "kind", N_ ("Kind") },
  { "Image", "image", N_ ("Image") },
  { "Host", "host", N_ ("Host"), LANES_FIELD_OPTIONAL },
  { "Policy", "policy", N_ ("Policy") },
  { "ForkedFrom", "forked_from", N_ ("Forked from"), LANES_FIELD_OPTIONAL, FORKS },
  { "CheckpointTime", "checkpoint", N_ ("Checkpoint"), LANES_FIELD_OPTIONAL_TIME, FORKS },
  { "Phase", "phase", N_ ("Phase") },
  { "Control", "control", N_ ("Control") },
  { "Reason", "reason", N_ ("Reason"), LANES_FIELD_OPTIONAL },
  { "Parking", "parking", NULL },
  { "OffersColdBoot", "offers_cold_boot", NULL, LANES_FIELD_OPTIONAL },
  { "Disconnected", "disconnected", N_ ("Disconnected"), LANES_FIELD_OPTIONAL },
  { "QueuePosition", "queue_position", N_ ("Place in queue"), LANES_FIELD_OPTIONAL },
  { "MemoryBytes", "memory_bytes", N_ ("Memory in use"), LANES_FIELD_SIZE },
  { "ReservedBytes", "reserved_bytes", N_ ("Memory reserved"), LANES_FIELD_SIZE },
  { "LimitBytes", "limit_bytes", N_ ("Memory limit"), LANES_FIELD_SIZE },
  { "OfferedBytes", "offered_bytes", NULL, LANES_FIELD_SIZE, APP_ID ".Claim" },
  { "Agent", "agent", N_ ("Agent"), LANES_FIELD_OPTIONAL },
  { "Task", "task", N_ ("Task"), LANES_FIELD_OPTIONAL },
  { "Activity", "activity", N_ ("Last action"), LANES_FIELD_OPTIONAL },
  { "Transcript", "transcript", N_ ("Last commands"), LANES_FIELD_OPTIONAL },
  { "Result", "result", N_ ("Result"), LANES_FIELD_OPTIONAL },
  { "Run", "run", N_ ("Run"), .interface = AGENT },
  { "Outcome", "outcome", N_ ("Outcome"), .interface = AGENT },
  { "Stuck", "stuck", N_ ("Stuck"), .interface = AGENT },
  { "Steps", "steps", N_ ("Steps"), .interface = AGENT },
  { "InputTokens", "input_tokens", N_ ("Tokens in"), .interface = AGENT },
  { "OutputTokens", "output_tokens", N_ ("Tokens out"), .interface = AGENT },
  { "AgentRanCode", "agent_ran_code", N_ ("Agent ran code") },
  { "Caveats", "caveats", N_ ("Caveats") },
  { NULL },
};

void
lanes_print_lane_json (LanesBusLane *lane)
{
  lanes_fields_print_json (lane_fields, G_DBUS_PROXY (lane));
}

static void
add_lane_row (LanesTable *table, LanesBusLane *lane)
{
  const char *reason = lanes_bus_lane_get_reason (lane);
  g_autofree char *memory = lanes_size_format (lanes_bus_lane_get_memory_bytes (lane));
  g_autofree char *status = lanes_text_line (
      reason != NULL && *reason != '\0' ? reason : lanes_bus_lane_get_activity (lane),
      MAX_STATUS_CHARS);

  lanes_table_add (table, lanes_bus_lane_get_name (lane), lanes_bus_lane_get_tier (lane),
                   lanes_bus_lane_get_kind (lane), lanes_bus_lane_get_phase (lane),
                   lanes_bus_lane_get_control (lane), memory, status, NULL);
}

gboolean
lanes_command_list (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  guint count = 0;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !lanes_invocation_connect_if_running (invocation, error))
    return FALSE;

  if (invocation->client != NULL)
    count = g_list_model_get_n_items (lanes_client_get_lanes (invocation->client));
  if (!invocation->json && count == 0)
    lanes_print_note (_ ("There are no lanes. “lanes new” starts one."));
  else if (!invocation->json)
    lanes_table_add (table, _ ("NAME"), _ ("TIER"), _ ("KIND"), _ ("PHASE"), _ ("CONTROL"),
                     _ ("MEMORY"), _ ("STATUS"), NULL);

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (LanesBusLane) lane =
          g_list_model_get_item (lanes_client_get_lanes (invocation->client), i);

      if (invocation->json)
        lanes_print_lane_json (lane);
      else
        add_lane_row (table, lane);
    }
  lanes_table_print (table);
  return TRUE;
}

gboolean
lanes_command_show (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusLane) lane = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error))
    return FALSE;

  lane = lanes_invocation_dup_lane (invocation, invocation->args[0], error);
  if (lane == NULL)
    return FALSE;

  lanes_fields_print (lane_fields, G_DBUS_PROXY (lane), invocation->json);
  return TRUE;
}
