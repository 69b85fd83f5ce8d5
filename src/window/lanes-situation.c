#include "config.h"

#include "lanes-situation.h"

#include <glib/gi18n.h>

#include "lanes-words.h"

static const struct
{
  const char *style;
  const char *icon;
  const char *status;
} standings[] = {
  [LANES_STANDING_QUEUED] = { "queued", "lanes-queued-symbolic", N_ ("Queued") },
  [LANES_STANDING_STARTING] = { "starting", "content-loading-symbolic", N_ ("Starting") },
  [LANES_STANDING_WORKING] = { "working", "lanes-agent-symbolic", N_ ("Running") },
  [LANES_STANDING_NEEDS_APPROVAL] = { "waiting", "dialog-warning-symbolic", N_ ("Needs Approval") },
  [LANES_STANDING_NEEDS_HELP] = { "waiting", "dialog-question-symbolic", N_ ("Asks for Help") },
  [LANES_STANDING_STUCK] = { "waiting", "view-refresh-symbolic", N_ ("Stuck") },
  [LANES_STANDING_PAUSED] = { "paused", "media-playback-pause-symbolic", N_ ("Paused") },
  [LANES_STANDING_PARKED] = { "parked", "weather-clear-night-symbolic", N_ ("Parked") },
  [LANES_STANDING_DISCONNECTED] = { "disconnected", "network-offline-symbolic",
                                    N_ ("Disconnected") },
  [LANES_STANDING_TAKEN_OVER] = { "taken-over", "lanes-hand-symbolic", N_ ("You Have Control") },
  [LANES_STANDING_FINISHED] = { "finished", "object-select-symbolic", N_ ("Finished") },
  [LANES_STANDING_FAILED] = { "failed", "dialog-error-symbolic", N_ ("Failed") },
};

gboolean
lanes_situation_is_over (const LanesSituation *self)
{
  return self->phase == LANES_PHASE_ENDED || self->phase == LANES_PHASE_FAILED;
}

gboolean
lanes_situation_has_failed (const LanesSituation *self)
{
  return self->phase == LANES_PHASE_FAILED ||
         (self->outcome > LANES_TASK_DONE && self->outcome != LANES_TASK_STOPPED &&
          self->outcome != LANES_TASK_DENIED);
}

static gboolean
is_waking (const LanesSituation *self)
{
  return self->phase < LANES_PHASE_RUNNING &&
         lanes_enum_from_nick (LANES_TYPE_PARKING, lanes_bus_lane_get_parking (self->lane),
                               LANES_PARKING_NONE) != LANES_PARKING_NONE;
}

static gboolean
is_stuck (const LanesSituation *self)
{
  return self->agent != NULL && self->outcome == LANES_TASK_RUNNING &&
         lanes_bus_agent_get_stuck (self->agent);
}

static LanesStanding
find_standing (const LanesSituation *self)
{
  gboolean running = self->phase == LANES_PHASE_RUNNING;

  if (running && self->control != LANES_CONTROL_AGENT)
    return self->control == LANES_CONTROL_HUMAN ? LANES_STANDING_TAKEN_OVER : LANES_STANDING_PAUSED;
  if (running && self->need != NULL)
    return lanes_need_get_kind (self->need) == LANES_NEED_HELP ? LANES_STANDING_NEEDS_HELP
                                                               : LANES_STANDING_NEEDS_APPROVAL;
  if (lanes_situation_has_failed (self))
    return LANES_STANDING_FAILED;
  if (lanes_situation_is_over (self) || self->outcome >= LANES_TASK_DONE)
    return LANES_STANDING_FINISHED;
  if (self->phase == LANES_PHASE_PARKED)
    return LANES_STANDING_PARKED;
  if (!running)
    return self->phase == LANES_PHASE_QUEUED ? LANES_STANDING_QUEUED : LANES_STANDING_STARTING;
  if (lanes_bus_lane_get_disconnected (self->lane))
    return LANES_STANDING_DISCONNECTED;
  return is_stuck (self) ? LANES_STANDING_STUCK : LANES_STANDING_WORKING;
}

/* Whether the task's outcome says more than the standing does. */
static gboolean
shows_outcome (const LanesSituation *self)
{
  return self->standing >= LANES_STANDING_FINISHED && self->outcome >= LANES_TASK_DONE;
}

static const char *
first_of (const char *text, const char *otherwise)
{
  return text != NULL && *text != '\0' ? text : otherwise;
}

const char *
lanes_situation_get_trouble (const LanesSituation *self)
{
  if (lanes_situation_has_failed (self))
    return first_of (lanes_bus_lane_get_result (self->lane),
                     first_of (lanes_bus_lane_get_reason (self->lane), _ ("It gave no reason")));
  if (lanes_bus_lane_get_offers_cold_boot (self->lane))
    return lanes_bus_lane_get_reason (self->lane);
  return is_stuck (self) ? _ ("The agent repeats itself, and the screen does not change") : NULL;
}

const char *
lanes_situation_get_line (const LanesSituation *self)
{
  const char *task = lanes_bus_lane_get_task (self->lane);
  const char *reason = lanes_bus_lane_get_reason (self->lane);

  switch (self->standing)
    {
    case LANES_STANDING_QUEUED:
    case LANES_STANDING_STARTING:
      if (is_waking (self))
        return first_of (reason, _ ("Waking"));
      return first_of (task, _ ("Not started yet"));
    case LANES_STANDING_PARKED:
      return first_of (reason, _ ("It wakes when it is next used"));
    case LANES_STANDING_DISCONNECTED:
      return _ ("It can reach nothing, and comes back by itself");
    case LANES_STANDING_NEEDS_APPROVAL:
    case LANES_STANDING_NEEDS_HELP:
      return lanes_need_get_summary (self->need);
    case LANES_STANDING_STUCK:
      return lanes_situation_get_trouble (self);
    case LANES_STANDING_PAUSED:
      return _ ("Nothing passes until you resume");
    case LANES_STANDING_TAKEN_OVER:
      return _ ("The agent can neither act nor see");
    case LANES_STANDING_FINISHED:
    case LANES_STANDING_FAILED:
      return first_of (lanes_bus_lane_get_result (self->lane),
                       first_of (reason, first_of (task, "")));
    case LANES_STANDING_WORKING:
    default:
      return first_of (reason, first_of (lanes_bus_lane_get_activity (self->lane),
                                         first_of (task, _ ("Ready for an agent"))));
    }
}

const char *
lanes_situation_get_explanation (const LanesSituation *self)
{
  const char *reason = lanes_bus_lane_get_reason (self->lane);

  if (self->phase == LANES_PHASE_RUNNING)
    return first_of (reason, _ ("No screen to show"));
  return first_of (reason, lanes_bus_lane_get_result (self->lane));
}

const char *
lanes_situation_get_driver (const LanesSituation *self)
{
  const char *agent = lanes_bus_lane_get_agent (self->lane);
  gboolean has_acted = first_of (lanes_bus_lane_get_activity (self->lane), NULL) != NULL;

  if (self->standing == LANES_STANDING_TAKEN_OVER)
    return _ ("You");
  if (self->agent != NULL)
    return first_of (agent, _ ("Its run’s agent"));
  return first_of (agent, has_acted ? _ ("Your own agent or script") : _ ("No agent yet"));
}

const char *
lanes_situation_get_style (const LanesSituation *self)
{
  return standings[self->standing].style;
}

const char *
lanes_situation_get_icon (const LanesSituation *self)
{
  return shows_outcome (self) ? lanes_task_state_get_icon (self->outcome)
                              : standings[self->standing].icon;
}

const char *
lanes_situation_get_status (const LanesSituation *self)
{
  if (is_waking (self) && self->standing == LANES_STANDING_STARTING)
    return _ ("Waking");
  return shows_outcome (self) ? lanes_task_state_get_title (self->outcome)
                              : _ (standings[self->standing].status);
}

void
lanes_situation_update (LanesSituation *self)
{
  self->outcome =
      self->agent != NULL
          ? lanes_enum_from_nick (LANES_TYPE_TASK_STATE, lanes_bus_agent_get_outcome (self->agent),
                                  LANES_TASK_RUNNING)
          : LANES_TASK_RUNNING;
  self->phase = lanes_enum_from_nick (LANES_TYPE_PHASE, lanes_bus_lane_get_phase (self->lane),
                                      LANES_PHASE_STARTING);
  self->control = lanes_enum_from_nick (LANES_TYPE_CONTROL, lanes_bus_lane_get_control (self->lane),
                                        LANES_CONTROL_PAUSED);
  self->standing = find_standing (self);
}
