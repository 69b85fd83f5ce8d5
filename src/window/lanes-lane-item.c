#include "config.h"

#include "lanes-lane-item.h"

#include <glib/gi18n.h>

#include "lanes-report.h"
#include "lanes-text.h"
#include "lanes-units.h"
#include "lanes-words.h"

#define MAX_LINE 200
#define MAX_BLOCK 4000

struct _LanesLaneItem
{
  LanesFacts parent_instance;

  LanesBusObject *object;
  LanesBusLane *lane;
  LanesBusAgent *agent; /* NULL unless the lane belongs to a run */
  LanesFeed *feed;
  LanesLease *lease;
  LanesNeed *need;
  LanesPhase phase;
  LanesControl control;
  LanesTaskState outcome; /* "running" without an agent */
  LanesStanding standing;
};

G_DEFINE_FINAL_TYPE (LanesLaneItem, lanes_lane_item, LANES_TYPE_FACTS)

enum
{
  NAME,
  STYLE,
  STATUS,
  STATUS_ICON,
  LINE,
  EXPLANATION,
  TRANSCRIPT,
  QUESTION,
  COST,
  CAVEATS,
  FIRST_CAVEAT,
  AGENT,
  TASK,
  RESULT,
  REASON,
  IMAGE,
  POLICY,
  MEMORY,
  USAGE,
  TROUBLE,
  HAS_CONTENT,
  IS_NOTABLE,
  IS_RUNNING,
  CAN_PAUSE,
  CAN_RESUME,
  CAN_TOGGLE_PAUSE,
  PAUSE_ICON,
  PAUSE_VERB,
  CAN_TAKE_OVER,
  TAKEN_OVER,
  HAS_QUESTION,
  RAN_CODE,
  TAKES_MESSAGES,
  CAN_STOP,
  CAN_RETRY,
  ENDING
};

static const LanesFact facts[] = {
  [NAME] = { "name", G_TYPE_STRING },
  [STYLE] = { "style", G_TYPE_STRING }, /* the standing as a CSS id */
  [STATUS] = { "status", G_TYPE_STRING },
  [STATUS_ICON] = { "status-icon", G_TYPE_STRING },
  [LINE] = { "line", G_TYPE_STRING },               /* what it does or wants, in one line */
  [EXPLANATION] = { "explanation", G_TYPE_STRING }, /* what to show in place of a picture */
  [TRANSCRIPT] = { "transcript", G_TYPE_STRING },
  [QUESTION] = { "question", G_TYPE_STRING },
  [COST] = { "cost", G_TYPE_STRING }, /* its tier and memory */
  [CAVEATS] = { "caveats", G_TYPE_STRING },
  [FIRST_CAVEAT] = { "first-caveat", G_TYPE_STRING },
  [AGENT] = { "agent", G_TYPE_STRING },
  [TASK] = { "task", G_TYPE_STRING },
  [RESULT] = { "result", G_TYPE_STRING },
  [REASON] = { "reason", G_TYPE_STRING },
  [IMAGE] = { "image", G_TYPE_STRING },
  [POLICY] = { "policy", G_TYPE_STRING },
  [MEMORY] = { "memory", G_TYPE_STRING },
  [USAGE] = { "usage", G_TYPE_STRING },
  [TROUBLE] = { "trouble", G_TYPE_STRING },          /* raw; see lanes_lane_item_create_trouble() */
  [HAS_CONTENT] = { "has-content", G_TYPE_BOOLEAN }, /* a picture or a transcript */
  [IS_NOTABLE] = { "is-notable", G_TYPE_BOOLEAN },   /* it is not simply at work */
  [IS_RUNNING] = { "is-running", G_TYPE_BOOLEAN },
  [CAN_PAUSE] = { "can-pause", G_TYPE_BOOLEAN },
  [CAN_RESUME] = { "can-resume", G_TYPE_BOOLEAN },
  [CAN_TOGGLE_PAUSE] = { "can-toggle-pause", G_TYPE_BOOLEAN },
  [PAUSE_ICON] = { "pause-icon", G_TYPE_STRING },
  [PAUSE_VERB] = { "pause-verb", G_TYPE_STRING },
  [CAN_TAKE_OVER] = { "can-take-over", G_TYPE_BOOLEAN },
  [TAKEN_OVER] = { "taken-over", G_TYPE_BOOLEAN },
  [HAS_QUESTION] = { "has-question", G_TYPE_BOOLEAN },
  [RAN_CODE] = { "ran-code", G_TYPE_BOOLEAN },
  [TAKES_MESSAGES] = { "takes-messages", G_TYPE_BOOLEAN },
  [CAN_STOP] = { "can-stop", G_TYPE_BOOLEAN },
  [CAN_RETRY] = { "can-retry", G_TYPE_BOOLEAN },
  [ENDING] = { "ending", G_TYPE_BOOLEAN },
};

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
  [LANES_STANDING_TAKEN_OVER] = { "taken-over", "lanes-hand-symbolic", N_ ("You Have Control") },
  [LANES_STANDING_FINISHED] = { "finished", "object-select-symbolic", N_ ("Finished") },
  [LANES_STANDING_FAILED] = { "failed", "dialog-error-symbolic", N_ ("Failed") },
};

gboolean
lanes_lane_item_is_over (LanesLaneItem *self)
{
  return self->phase == LANES_PHASE_ENDED || self->phase == LANES_PHASE_FAILED;
}

static gboolean
has_failed (LanesLaneItem *self)
{
  return self->phase == LANES_PHASE_FAILED ||
         (self->outcome > LANES_TASK_DONE && self->outcome != LANES_TASK_STOPPED &&
          self->outcome != LANES_TASK_DENIED);
}

static gboolean
is_stuck (LanesLaneItem *self)
{
  return self->agent != NULL && self->outcome == LANES_TASK_RUNNING &&
         lanes_bus_agent_get_stuck (self->agent);
}

static gboolean
has_question (LanesLaneItem *self)
{
  return self->need != NULL && lanes_need_get_approval (self->need) != NULL;
}

static LanesStanding
find_standing (LanesLaneItem *self)
{
  gboolean running = self->phase == LANES_PHASE_RUNNING;

  if (running && self->control != LANES_CONTROL_AGENT)
    return self->control == LANES_CONTROL_HUMAN ? LANES_STANDING_TAKEN_OVER : LANES_STANDING_PAUSED;
  if (running && has_question (self))
    return lanes_need_get_kind (self->need) == LANES_NEED_HELP ? LANES_STANDING_NEEDS_HELP
                                                               : LANES_STANDING_NEEDS_APPROVAL;
  if (has_failed (self))
    return LANES_STANDING_FAILED;
  if (lanes_lane_item_is_over (self) || self->outcome >= LANES_TASK_DONE)
    return LANES_STANDING_FINISHED;
  if (!running)
    return self->phase == LANES_PHASE_QUEUED ? LANES_STANDING_QUEUED : LANES_STANDING_STARTING;
  return is_stuck (self) ? LANES_STANDING_STUCK : LANES_STANDING_WORKING;
}

/* Whether the task's outcome says more than the standing does. */
static gboolean
shows_outcome (LanesLaneItem *self)
{
  return self->standing >= LANES_STANDING_FINISHED && self->outcome >= LANES_TASK_DONE;
}

static const char *
first_of (const char *text, const char *otherwise)
{
  return text != NULL && *text != '\0' ? text : otherwise;
}

static const char *
describe_trouble (LanesLaneItem *self)
{
  if (has_failed (self))
    return first_of (lanes_bus_lane_get_result (self->lane),
                     first_of (lanes_bus_lane_get_reason (self->lane), _ ("It gave no reason")));
  return is_stuck (self) ? _ ("The agent repeats itself, and the screen does not change") : NULL;
}

static const char *
choose_line (LanesLaneItem *self)
{
  const char *task = lanes_bus_lane_get_task (self->lane);
  const char *reason = lanes_bus_lane_get_reason (self->lane);

  switch (self->standing)
    {
    case LANES_STANDING_QUEUED:
    case LANES_STANDING_STARTING:
      return first_of (task, _ ("Not started yet"));
    case LANES_STANDING_NEEDS_APPROVAL:
    case LANES_STANDING_NEEDS_HELP:
      return lanes_need_get_summary (self->need);
    case LANES_STANDING_STUCK:
      return describe_trouble (self);
    case LANES_STANDING_PAUSED:
      return _ ("Nothing passes until you resume");
    case LANES_STANDING_TAKEN_OVER:
      return _ ("The agent can neither act nor see");
    case LANES_STANDING_FINISHED:
    case LANES_STANDING_FAILED:
      return first_of (lanes_bus_lane_get_result (self->lane), first_of (reason, task));
    case LANES_STANDING_WORKING:
    default:
      return first_of (reason, first_of (lanes_bus_lane_get_activity (self->lane),
                                         first_of (task, _ ("Ready for an agent"))));
    }
}

static const char *
choose_explanation (LanesLaneItem *self)
{
  const char *reason = lanes_bus_lane_get_reason (self->lane);

  if (self->phase == LANES_PHASE_RUNNING)
    return first_of (reason, _ ("No screen to show"));
  return first_of (reason, lanes_bus_lane_get_result (self->lane));
}

static void
refresh_costs (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  LanesBusLane *lane = self->lane;
  const char *tier = lanes_tier_get_title (
      lanes_enum_from_nick (LANES_TYPE_TIER, lanes_bus_lane_get_tier (lane), LANES_TIER_CONTAINER));
  guint64 bytes = lanes_bus_lane_get_memory_bytes (lane);
  g_autofree char *used = lanes_size_format (bytes);
  g_autofree char *reserved = lanes_size_format (lanes_bus_lane_get_reserved_bytes (lane));
  g_autofree char *limit = lanes_size_format (lanes_bus_lane_get_limit_bytes (lane));
  g_auto (GStrv) caveats = lanes_bus_lane_dup_caveats (lane);
  g_autofree char *all_caveats = caveats != NULL ? g_strjoinv ("\n", caveats) : NULL;

  lanes_facts_take_text (shown, COST,
                         bytes > 0 ? g_strdup_printf ("%s · %s", tier, used) : g_strdup (tier));
  lanes_facts_take_text (
      shown, MEMORY,
      lanes_lane_item_is_over (self)
          ? NULL
          : g_strdup_printf (_ ("%s in use, %s reserved, %s at most"), used, reserved, limit));
  lanes_facts_take_text (shown, CAVEATS, lanes_text_block (all_caveats, MAX_BLOCK));
  lanes_facts_take_text (shown, FIRST_CAVEAT,
                         lanes_text_line (caveats != NULL ? caveats[0] : NULL, MAX_LINE));
}

static void
refresh_texts (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  LanesBusLane *lane = self->lane;
  g_autofree char *line = g_strdelimit (g_strdup (first_of (choose_line (self), "")), "\n\t", ' ');

  lanes_facts_set_text (shown, STYLE, standings[self->standing].style);
  lanes_facts_set_text (shown, STATUS_ICON,
                        shows_outcome (self) ? lanes_task_state_get_icon (self->outcome)
                                             : standings[self->standing].icon);
  lanes_facts_set_text (shown, STATUS,
                        shows_outcome (self) ? lanes_task_state_get_title (self->outcome)
                                             : _ (standings[self->standing].status));
  lanes_facts_take_text (shown, LINE, lanes_text_line (line, MAX_LINE));
  lanes_facts_take_text (shown, EXPLANATION,
                         lanes_text_line (choose_explanation (self), 2 * MAX_LINE));
  lanes_facts_set_text (shown, QUESTION,
                        self->need != NULL ? lanes_need_get_summary (self->need) : NULL);
  lanes_facts_take_text (
      shown, TRANSCRIPT,
      g_strchomp (lanes_text_block (lanes_bus_lane_get_transcript (lane), MAX_BLOCK)));
  lanes_facts_set_text (shown, TROUBLE, describe_trouble (self));
  lanes_facts_take_text (shown, AGENT, lanes_text_line (lanes_bus_lane_get_agent (lane), MAX_LINE));
  lanes_facts_take_text (shown, TASK, lanes_text_block (lanes_bus_lane_get_task (lane), MAX_BLOCK));
  lanes_facts_take_text (shown, RESULT,
                         lanes_text_block (lanes_bus_lane_get_result (lane), MAX_BLOCK));
  lanes_facts_take_text (shown, REASON,
                         lanes_text_block (lanes_bus_lane_get_reason (lane), MAX_BLOCK));
  lanes_facts_take_text (shown, IMAGE, lanes_text_line (lanes_bus_lane_get_image (lane), MAX_LINE));
  lanes_facts_take_text (shown, POLICY,
                         lanes_text_line (lanes_bus_lane_get_policy (lane), MAX_LINE));
}

static void
refresh_flags (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  gboolean running = self->phase == LANES_PHASE_RUNNING;
  gboolean has_picture = lanes_feed_get_pixels (self->feed) != NULL;

  lanes_facts_set_flag (shown, HAS_CONTENT,
                        has_picture ||
                            first_of (lanes_bus_lane_get_transcript (self->lane), NULL) != NULL);
  lanes_facts_set_flag (shown, IS_NOTABLE, self->standing != LANES_STANDING_WORKING);
  lanes_facts_set_flag (shown, IS_RUNNING, running);

  lanes_facts_set_flag (shown, CAN_TAKE_OVER, running && has_picture && self->lease == NULL);
  lanes_facts_set_flag (shown, TAKEN_OVER, self->lease != NULL);
  lanes_facts_set_flag (shown, HAS_QUESTION, has_question (self));
  lanes_facts_set_flag (shown, RAN_CODE, lanes_bus_lane_get_agent_ran_code (self->lane));
}

static void
refresh_pause (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  gboolean can_toggle = !lanes_lane_item_is_over (self) && self->control != LANES_CONTROL_HUMAN;
  gboolean paused = self->control == LANES_CONTROL_PAUSED;

  lanes_facts_set_flag (shown, CAN_PAUSE, can_toggle && !paused);
  lanes_facts_set_flag (shown, CAN_RESUME, can_toggle && paused);
  lanes_facts_set_flag (shown, CAN_TOGGLE_PAUSE, can_toggle);
  lanes_facts_set_text (shown, PAUSE_ICON,
                        paused ? "media-playback-start-symbolic" : "media-playback-pause-symbolic");
  lanes_facts_set_text (shown, PAUSE_VERB, paused ? _ ("Resume") : _ ("Pause"));
}

static char *
describe_usage (LanesBusAgent *agent)
{
  guint steps = lanes_bus_agent_get_steps (agent);
  gulong read = lanes_bus_agent_get_input_tokens (agent);
  gulong written = lanes_bus_agent_get_output_tokens (agent);

  if (read + written == 0)
    return g_strdup_printf (ngettext ("%u step", "%u steps", steps), steps);
  return g_strdup_printf (
      ngettext ("%u step; tokens: %lu in, %lu out", "%u steps; tokens: %lu in, %lu out", steps),
      steps, read, written);
}

static void
refresh_agent (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  gboolean at_work = self->agent != NULL && self->outcome < LANES_TASK_DONE;

  lanes_facts_take_text (shown, USAGE, self->agent != NULL ? describe_usage (self->agent) : NULL);
  lanes_facts_set_flag (shown, TAKES_MESSAGES,
                        at_work && lanes_bus_agent_get_takes_messages (self->agent));
  lanes_facts_set_flag (shown, CAN_STOP, at_work);
  lanes_facts_set_flag (shown, CAN_RETRY,
                        self->agent != NULL && self->outcome != LANES_TASK_QUEUED);
}

static void
refresh (LanesLaneItem *self)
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
  if (self->standing != LANES_STANDING_TAKEN_OVER)
    g_clear_object (&self->lease);

  g_object_freeze_notify (G_OBJECT (self));
  refresh_texts (self);
  refresh_costs (self);
  refresh_flags (self);
  refresh_pause (self);
  refresh_agent (self);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
on_agent_changed (LanesLaneItem *self)
{
  if (g_set_object (&self->agent, lanes_bus_object_peek_agent (self->object)) &&
      self->agent != NULL)
    g_signal_connect_object (self->agent, "g-properties-changed", G_CALLBACK (refresh), self,
                             G_CONNECT_SWAPPED);
  refresh (self);
}

LanesLaneItem *
lanes_lane_item_new (LanesBusLane *lane)
{

  LanesLaneItem *self = g_object_new (LANES_TYPE_LANE_ITEM, NULL);

  self->object = LANES_BUS_OBJECT (g_dbus_interface_dup_object (G_DBUS_INTERFACE (lane)));
  self->lane = g_object_ref (lane);
  self->feed = lanes_feed_new (lane);
  lanes_facts_take_text (LANES_FACTS (self), NAME,
                         lanes_text_line (lanes_bus_lane_get_name (lane), MAX_LINE));
  g_signal_connect_object (lane, "g-properties-changed", G_CALLBACK (refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->feed, "replaced", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->object, "notify::agent", G_CALLBACK (on_agent_changed), self,
                           G_CONNECT_SWAPPED);
  on_agent_changed (self);
  return self;
}

LanesBusLane *
lanes_lane_item_get_lane (LanesLaneItem *self)
{
  return self->lane;
}

LanesBusObject *
lanes_lane_item_get_object (LanesLaneItem *self)
{
  return self->object;
}

LanesFeed *
lanes_lane_item_get_feed (LanesLaneItem *self)
{
  return self->feed;
}

const char *
lanes_lane_item_get_name (LanesLaneItem *self)
{
  return lanes_facts_get_text (LANES_FACTS (self), NAME);
}

LanesStanding
lanes_lane_item_get_standing (LanesLaneItem *self)
{
  return self->standing;
}

gboolean
lanes_lane_item_agent_has_control (LanesLaneItem *self)
{
  return self->phase == LANES_PHASE_RUNNING && self->control == LANES_CONTROL_AGENT;
}

gboolean
lanes_lane_item_can_pause (LanesLaneItem *self)
{
  return lanes_facts_get_flag (LANES_FACTS (self), CAN_PAUSE);
}

gboolean
lanes_lane_item_can_resume (LanesLaneItem *self)
{
  return lanes_facts_get_flag (LANES_FACTS (self), CAN_RESUME);
}

gboolean
lanes_lane_item_matches (LanesLaneItem *self, const char *words)
{
  static const guint searched[] = { NAME, TASK, AGENT, LINE };
  g_autofree char *wanted = g_utf8_casefold (words, -1);

  for (gsize i = 0; i < G_N_ELEMENTS (searched); i++)
    {
      g_autofree char *text =
          g_utf8_casefold (lanes_facts_get_text (LANES_FACTS (self), searched[i]), -1);

      if (strstr (text, wanted) != NULL)
        return TRUE;
    }
  return FALSE;
}

LanesNeed *
lanes_lane_item_create_trouble (LanesLaneItem *self)
{
  const char *trouble = lanes_facts_get_text (LANES_FACTS (self), TROUBLE);

  if (*trouble == '\0')
    return NULL;
  return lanes_need_new_for_trouble (lanes_lane_item_get_name (self),
                                     has_failed (self) ? LANES_NEED_FAILURE : LANES_NEED_STUCK,
                                     trouble);
}

LanesNeed *
lanes_lane_item_get_need (LanesLaneItem *self)
{
  return self->need;
}

void
lanes_lane_item_set_need (LanesLaneItem *self, LanesNeed *need)
{
  if (self->need == need)
    return;
  if (self->need != NULL)
    g_signal_handlers_disconnect_by_func (self->need, refresh, self);
  if (need != NULL)
    g_signal_connect_object (need, "notify::summary", G_CALLBACK (refresh), self,
                             G_CONNECT_SWAPPED);
  g_set_object (&self->need, need);
  refresh (self);
}

LANES_SUSPENDS static void
take_over (LanesLaneItem *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesLease) lease = lanes_lease_acquire (self->lane, &error);

  if (lease == NULL)
    {
      lanes_report_error (error);
      return;
    }
  g_set_object (&self->lease, lease);
  refresh (self);
}

void
lanes_lane_item_take_over (LanesLaneItem *self)
{
  if (self->lease == NULL)
    lanes_fiber_spawn_for (self, take_over);
}

LanesLease *
lanes_lane_item_get_lease (LanesLaneItem *self)
{
  return self->lease;
}

gboolean
lanes_lane_item_is_ending (LanesLaneItem *self)
{
  return lanes_facts_get_flag (LANES_FACTS (self), ENDING);
}

void
lanes_lane_item_set_ending (LanesLaneItem *self, gboolean ending)
{
  lanes_facts_set_flag (LANES_FACTS (self), ENDING, ending);
}

static void
lanes_lane_item_finalize (GObject *object)
{
  LanesLaneItem *self = LANES_LANE_ITEM (object);

  g_clear_object (&self->object);
  g_clear_object (&self->lane);
  g_clear_object (&self->agent);
  g_clear_object (&self->feed);
  g_clear_object (&self->lease);
  g_clear_object (&self->need);

  G_OBJECT_CLASS (lanes_lane_item_parent_class)->finalize (object);
}

static void
lanes_lane_item_class_init (LanesLaneItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_lane_item_finalize;
  lanes_facts_class_install (LANES_FACTS_CLASS (klass), facts, G_N_ELEMENTS (facts));

  g_signal_new ("history-grew", LANES_TYPE_LANE_ITEM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
lanes_lane_item_init (LanesLaneItem *self)
{
}
