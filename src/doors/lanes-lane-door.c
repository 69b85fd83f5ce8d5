#include "config.h"

/* A lane on the owner door: its properties, and its methods other than a takeover's and its
 * screen's. */
#include "lanes-interfaces.h"

#include "lanes-session.h"

G_DECLARE_FINAL_TYPE (LanesLaneDoor, lanes_lane_door, LANES, LANE_DOOR, GObject)

struct _LanesLaneDoor
{
  GObject parent_instance;
  LanesOwnerDoor *door; /* outlives this */
  LanesLane *lane;
  LanesSession *session; /* all callers of Call are one client */
};

G_DEFINE_FINAL_TYPE (LanesLaneDoor, lanes_lane_door, G_TYPE_OBJECT)

static void
lanes_lane_door_finalize (GObject *object)
{
  LanesLaneDoor *self = LANES_LANE_DOOR (object);

  g_object_unref (self->session);
  g_object_unref (self->lane);
  G_OBJECT_CLASS (lanes_lane_door_parent_class)->finalize (object);
}

static void
lanes_lane_door_class_init (LanesLaneDoorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_lane_door_finalize;
}

static void
lanes_lane_door_init (LanesLaneDoor *self)
{
}

static LANES_SUSPENDS void
pause_lane (LanesBusLane *bus,
            GDBusMethodInvocation *invocation,
            GError **error,
            LanesLaneDoor *self)
{
  if (lanes_lane_pause (self->lane, error))
    lanes_bus_lane_complete_pause (bus, invocation);
}

static LANES_SUSPENDS void
resume_lane (LanesBusLane *bus,
             GDBusMethodInvocation *invocation,
             GError **error,
             LanesLaneDoor *self)
{
  if (lanes_lane_resume (self->lane, error) &&
      lanes_lane_wake (self->lane, LANES_KEEP_MEMORY, lanes_bus_get_presence (invocation), error))
    lanes_bus_lane_complete_resume (bus, invocation);
}

static LANES_SUSPENDS void
unpause_lane (LanesBusLane *bus,
              GDBusMethodInvocation *invocation,
              GError **error,
              LanesLaneDoor *self)
{
  if (lanes_lane_resume (self->lane, error))
    lanes_bus_lane_complete_unpause (bus, invocation);
}

static LANES_SUSPENDS void
park_lane (LanesBusLane *bus,
           GDBusMethodInvocation *invocation,
           gboolean files_only,
           GError **error,
           LanesLaneDoor *self)
{
  if (lanes_lane_park (self->lane, files_only ? LANES_KEEP_FILES : LANES_KEEP_MEMORY, error))
    lanes_bus_lane_complete_park (bus, invocation);
}

static LANES_SUSPENDS void
wake_lane (LanesBusLane *bus,
           GDBusMethodInvocation *invocation,
           gboolean cold,
           GError **error,
           LanesLaneDoor *self)
{
  if (lanes_lane_wake (self->lane, cold ? LANES_KEEP_FILES : LANES_KEEP_MEMORY,
                       lanes_bus_get_presence (invocation), error))
    lanes_bus_lane_complete_wake (bus, invocation);
}

static LANES_SUSPENDS void
remove_lane (LanesBusLane *bus,
             GDBusMethodInvocation *invocation,
             GError **error,
             LanesLaneDoor *self)
{
  if (lanes_fleet_remove (lanes_owner_door_get_fleet (self->door), self->lane, error))
    lanes_bus_lane_complete_remove (bus, invocation);
}

static LANES_SUSPENDS void
call_tool (LanesBusLane *bus,
           GDBusMethodInvocation *invocation,
           const char *tool,
           const char *text,
           GError **error,
           LanesLaneDoor *self)
{
  g_autoptr (JsonObject) arguments =
      lanes_json_parse_object (*text != '\0' ? text : "{}", -1, error);
  g_autoptr (LanesResult) result = NULL;
  g_autoptr (JsonObject) json = NULL;
  g_autofree char *printed = NULL;

  if (arguments == NULL)
    return;
  result = lanes_session_call_within (self->session, tool, arguments, LANES_PATIENCE_MS,
                                      lanes_bus_get_presence (invocation));
  json = lanes_result_to_json (result);
  printed = lanes_json_print_object (json);
  lanes_bus_lane_complete_call (bus, invocation, printed,
                                lanes_enum_to_nick (LANES_TYPE_OUTCOME, (int) result->outcome));
}

static LANES_SUSPENDS void
open_port (LanesBusLane *bus,
           GDBusMethodInvocation *invocation,
           GError **error,
           LanesLaneDoor *self)
{
  g_auto (GStrv) variables =
      lanes_agent_door_open_port (lanes_owner_door_get_agent_door (self->door), self->lane, error);

  if (variables == NULL)
    return;
  lanes_lane_commit (self->lane);
  lanes_bus_lane_complete_open_port (bus, invocation, (const char *const *) variables);
}

static const LanesBusMethod methods[] = {
  { "handle-pause", G_CALLBACK (pause_lane) },     { "handle-resume", G_CALLBACK (resume_lane) },
  { "handle-unpause", G_CALLBACK (unpause_lane) }, { "handle-park", G_CALLBACK (park_lane) },
  { "handle-wake", G_CALLBACK (wake_lane) },       { "handle-remove", G_CALLBACK (remove_lane) },
  { "handle-call", G_CALLBACK (call_tool) },       { "handle-open-port", G_CALLBACK (open_port) },
};

static void
update (LanesLane *lane, LanesBusLane *bus)
{
  const LanesOptions *options = lanes_lane_get_options (lane);
  const LanesLaneStatus *status = lanes_lane_get_status (lane);
  const LanesPlan *plan = lanes_lane_get_plan (lane);
  g_auto (GStrv) caveats = lanes_lane_dup_caveats (lane);
  gboolean holds_nothing =
      lanes_lane_is_over (lane) ||
      (status->state.phase == LANES_PHASE_PARKED && status->parking != LANES_PARKING_FROZEN);

  lanes_bus_lane_set_name (bus, options->name);
  lanes_bus_lane_set_tier (bus, lanes_enum_to_nick (LANES_TYPE_TIER, (int) options->tier));
  lanes_bus_lane_set_kind (bus, lanes_enum_to_nick (LANES_TYPE_KIND, (int) options->kind));
  lanes_bus_lane_set_image (bus, plan->image);
  lanes_bus_lane_set_host (bus, plan->host ?: "");
  lanes_bus_lane_set_group (bus, options->share ?: "");
  lanes_bus_lane_set_policy (bus, lanes_gate_get_policy_name (lanes_lane_get_gate (lane)));
  lanes_bus_lane_set_phase (bus, lanes_enum_to_nick (LANES_TYPE_PHASE, (int) status->state.phase));
  lanes_bus_lane_set_control (bus,
                              lanes_enum_to_nick (LANES_TYPE_CONTROL, (int) status->state.control));
  lanes_bus_lane_set_reason (bus, status->reason);
  lanes_bus_lane_set_parking (bus, lanes_enum_to_nick (LANES_TYPE_PARKING, (int) status->parking));
  lanes_bus_lane_set_saves_memory (bus, plan->saves_memory);
  lanes_bus_lane_set_offers_cold_boot (bus, status->offers_cold_boot);
  lanes_bus_lane_set_disconnected (bus, status->disconnected);
  lanes_bus_lane_set_queue_position (bus, status->queue_position);
  lanes_bus_lane_set_caveats (bus, (const char *const *) caveats);
  lanes_bus_lane_set_memory_bytes (bus, status->memory_used);
  lanes_bus_lane_set_reserved_bytes (bus, holds_nothing ? 0 : status->memory_reserved);
  lanes_bus_lane_set_limit_bytes (bus, plan->memory_limit);
  lanes_bus_lane_set_agent (bus, status->agent);
  lanes_bus_lane_set_task (bus, status->task);
  lanes_bus_lane_set_activity (bus, status->activity);
  lanes_bus_lane_set_transcript (bus, status->transcript);
  lanes_bus_lane_set_result (bus, status->result);
  lanes_bus_lane_set_agent_ran_code (bus, status->agent_ran_code);
  lanes_bus_lane_set_pointer_x (bus, status->pointer.x);
  lanes_bus_lane_set_pointer_y (bus, status->pointer.y);
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

void
lanes_lane_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane)
{
  LanesLaneDoor *self = g_object_new (lanes_lane_door_get_type (), NULL);
  LanesBusLane *bus = lanes_bus_object_peek_lane (LANES_BUS_OBJECT (object));

  self->door = door;
  self->lane = g_object_ref (lane);
  self->session = lanes_session_new (lane);
  g_object_set_data_full (G_OBJECT (bus), "lanes-lane-door", self, g_object_unref);
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (self));

  update (lane, bus);
  g_signal_connect_object (lane, "changed", G_CALLBACK (update), bus, 0);
  g_signal_connect_object (lane, "clicked", G_CALLBACK (lanes_bus_lane_emit_clicked), bus,
                           G_CONNECT_SWAPPED);
}
