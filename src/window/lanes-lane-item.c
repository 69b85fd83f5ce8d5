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
  LanesSituation now; /* its objects are owned here */
  LanesFeed *feed;
  LanesLease *lease;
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
  PLACE,
  OFFER,
  FORKED_FROM,
  CHECKPOINT,
  COST,
  CAVEATS,
  FIRST_CAVEAT,
  DRIVER,
  AGENT,
  RUN_ID,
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
  IS_LIVE,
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
  CAN_PARK,
  CAN_PARK_FILES,
  IS_PARKED,
  CAN_BOOT_COLD,
  CAN_MOVE_UP,
  CAN_FORK,
  CAN_CHECKPOINT,
  CAN_ROLL_BACK,
  HAS_OFFER,
  SELECTED,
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
  [PLACE] = { "place", G_TYPE_STRING }, /* its group, and its host if not this computer */
  [OFFER] = { "offer", G_TYPE_STRING }, /* a button's words for the way out of its difficulty */
  [FORKED_FROM] = { "forked-from", G_TYPE_STRING },
  [CHECKPOINT] = { "checkpoint", G_TYPE_STRING }, /* when it was made */
  [COST] = { "cost", G_TYPE_STRING },             /* its tier and memory */
  [CAVEATS] = { "caveats", G_TYPE_STRING },
  [FIRST_CAVEAT] = { "first-caveat", G_TYPE_STRING },
  [DRIVER] = { "driver", G_TYPE_STRING }, /* its agent, or the person */
  [RUN_ID] = { "run-id", G_TYPE_STRING },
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
  [IS_LIVE] = { "is-live", G_TYPE_BOOLEAN },         /* it has neither ended nor failed */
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
  [CAN_PARK] = { "can-park", G_TYPE_BOOLEAN },
  [CAN_PARK_FILES] = { "can-park-files", G_TYPE_BOOLEAN },
  [IS_PARKED] = { "is-parked", G_TYPE_BOOLEAN },
  [CAN_BOOT_COLD] = { "can-boot-cold", G_TYPE_BOOLEAN },
  [CAN_MOVE_UP] = { "can-move-up", G_TYPE_BOOLEAN },
  [CAN_FORK] = { "can-fork", G_TYPE_BOOLEAN },
  [CAN_CHECKPOINT] = { "can-checkpoint", G_TYPE_BOOLEAN },
  [CAN_ROLL_BACK] = { "can-roll-back", G_TYPE_BOOLEAN },
  [HAS_OFFER] = { "has-offer", G_TYPE_BOOLEAN },
  [SELECTED] = { "selected", G_TYPE_BOOLEAN },
  [ENDING] = { "ending", G_TYPE_BOOLEAN },
};

gboolean
lanes_lane_item_is_over (LanesLaneItem *self)
{
  return lanes_situation_is_over (&self->now);
}

static void
refresh_costs (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  LanesBusLane *lane = self->now.lane;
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
  LanesBusLane *lane = self->now.lane;
  g_autofree char *line =
      g_strdelimit (g_strdup (lanes_situation_get_line (&self->now)), "\n\t", ' ');

  lanes_facts_set_text (shown, STYLE, lanes_situation_get_style (&self->now));
  lanes_facts_set_text (shown, STATUS_ICON, lanes_situation_get_icon (&self->now));
  lanes_facts_set_text (shown, STATUS, lanes_situation_get_status (&self->now));
  lanes_facts_take_text (shown, DRIVER,
                         lanes_text_line (lanes_situation_get_driver (&self->now), MAX_LINE));
  lanes_facts_take_text (shown, LINE, lanes_text_line (line, MAX_LINE));
  lanes_facts_take_text (
      shown, EXPLANATION,
      lanes_text_line (lanes_situation_get_explanation (&self->now), 2 * MAX_LINE));
  lanes_facts_set_text (shown, QUESTION,
                        self->now.need != NULL ? lanes_need_get_summary (self->now.need) : NULL);
  lanes_facts_take_text (
      shown, TRANSCRIPT,
      g_strchomp (lanes_text_block (lanes_bus_lane_get_transcript (lane), MAX_BLOCK)));
  lanes_facts_set_text (shown, TROUBLE, lanes_situation_get_trouble (&self->now));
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
  gboolean running = self->now.phase == LANES_PHASE_RUNNING;
  gboolean has_picture = lanes_feed_get_size (self->feed) != NULL;

  lanes_facts_set_flag (shown, HAS_CONTENT,
                        has_picture || *lanes_facts_get_text (shown, TRANSCRIPT) != '\0');
  lanes_facts_set_flag (shown, IS_NOTABLE, self->now.standing != LANES_STANDING_WORKING);
  lanes_facts_set_flag (shown, IS_LIVE, !lanes_lane_item_is_over (self));
  lanes_facts_set_flag (shown, IS_RUNNING, running);

  lanes_facts_set_flag (shown, CAN_TAKE_OVER,
                        (running || self->now.phase == LANES_PHASE_PARKED) && has_picture &&
                            self->lease == NULL);
  lanes_facts_set_flag (shown, TAKEN_OVER, self->lease != NULL);
  lanes_facts_set_flag (shown, HAS_QUESTION, self->now.need != NULL);
  lanes_facts_set_flag (shown, RAN_CODE, lanes_bus_lane_get_agent_ran_code (self->now.lane));
}

static void
refresh_pause (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  gboolean can_toggle = !lanes_lane_item_is_over (self) && self->now.control != LANES_CONTROL_HUMAN;
  gboolean paused = self->now.control == LANES_CONTROL_PAUSED;

  lanes_facts_set_flag (shown, CAN_PAUSE, can_toggle && !paused);
  lanes_facts_set_flag (shown, CAN_RESUME, can_toggle && paused);
  lanes_facts_set_flag (shown, CAN_TOGGLE_PAUSE,
                        can_toggle && self->now.phase != LANES_PHASE_PARKED);
  lanes_facts_set_text (shown, PAUSE_ICON,
                        paused ? "media-playback-start-symbolic" : "media-playback-pause-symbolic");
  lanes_facts_set_text (shown, PAUSE_VERB, paused ? _ ("Resume") : _ ("Pause"));
}

static void
refresh_parking (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  LanesBusLane *lane = self->now.lane;
  LanesParking parking = lanes_enum_from_nick (
      LANES_TYPE_PARKING, lanes_bus_lane_get_parking (lane), LANES_PARKING_NONE);
  gboolean can_park =
      self->now.phase == LANES_PHASE_RUNNING && self->now.control != LANES_CONTROL_HUMAN;
  gboolean parked = self->now.phase == LANES_PHASE_PARKED;

  lanes_facts_set_flag (shown, CAN_PARK, can_park);
  lanes_facts_set_flag (shown, CAN_PARK_FILES,
                        (can_park && !lanes_bus_lane_get_saves_memory (lane)) ||
                            (parked && parking == LANES_PARKING_FROZEN));
  lanes_facts_set_flag (shown, IS_PARKED, parked);
  lanes_facts_set_flag (shown, CAN_BOOT_COLD, parked && parking == LANES_PARKING_SAVED);
  lanes_facts_set_flag (shown, CAN_MOVE_UP,
                        lanes_bus_lane_get_queue_position (lane) > 1 &&
                            lanes_bus_object_peek_claim (self->object) != NULL);
}

static void
refresh_forks (LanesLaneItem *self)
{
  LanesFacts *shown = LANES_FACTS (self);
  LanesBusForks *forks = lanes_bus_object_peek_forks (self->object);
  gint64 time = forks != NULL ? lanes_bus_forks_get_checkpoint_time (forks) : 0;
  g_autoptr (GDateTime) made = g_date_time_new_from_unix_local (time / G_USEC_PER_SEC);
  gboolean has_body = forks != NULL && (self->now.phase == LANES_PHASE_RUNNING ||
                                        self->now.phase == LANES_PHASE_PARKED);

  lanes_facts_take_text (
      shown, FORKED_FROM,
      lanes_text_line (forks != NULL ? lanes_bus_forks_get_forked_from (forks) : NULL, MAX_LINE));
  lanes_facts_take_text (shown, CHECKPOINT, time > 0 ? g_date_time_format (made, "%x %X") : NULL);
  lanes_facts_set_flag (shown, CAN_FORK, has_body || (time > 0 && lanes_lane_item_is_over (self)));
  lanes_facts_set_flag (shown, CAN_CHECKPOINT, has_body);
  lanes_facts_set_flag (shown, CAN_ROLL_BACK,
                        has_body && time > 0 && self->now.control != LANES_CONTROL_HUMAN);
}

static void
refresh_offer (LanesLaneItem *self)
{
  LanesBusClaim *claim = lanes_bus_object_peek_claim (self->object);
  guint64 bytes = claim != NULL && self->now.phase == LANES_PHASE_RUNNING
                      ? lanes_bus_claim_get_offered_bytes (claim)
                      : 0;
  g_autofree char *size = lanes_size_format (bytes);
  char *offer = NULL;

  if (lanes_bus_lane_get_offers_cold_boot (self->now.lane))
    offer = g_strdup (_ ("Start from Its Files…"));
  else if (bytes > 0)
    /* Translators: an amount of memory. */
    offer = g_strdup_printf (_ ("Give It %s"), size);
  lanes_facts_set_flag (LANES_FACTS (self), HAS_OFFER, offer != NULL);
  lanes_facts_take_text (LANES_FACTS (self), OFFER, offer);
}

static void
refresh_place (LanesLaneItem *self)
{
  g_autofree char *host = lanes_text_line (lanes_bus_lane_get_host (self->now.lane), MAX_LINE);
  g_autofree char *group = lanes_text_line (lanes_bus_lane_get_group (self->now.lane), MAX_LINE);
  char *place = NULL;

  if (*group != '\0' && *host != '\0')
    /* Translators: the names of a group that shares a microVM, and of another computer. */
    place = g_strdup_printf (_ ("In group %s on %s"), group, host);
  else if (*group != '\0')
    place = g_strdup_printf (_ ("In group %s"), group);
  else if (*host != '\0')
    /* Translators: the name of another computer. */
    place = g_strdup_printf (_ ("On %s"), host);
  lanes_facts_take_text (LANES_FACTS (self), PLACE, place);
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
  gboolean at_work = self->now.agent != NULL && self->now.outcome < LANES_TASK_DONE;

  lanes_facts_take_text (shown, USAGE,
                         self->now.agent != NULL ? describe_usage (self->now.agent) : NULL);
  lanes_facts_set_flag (shown, TAKES_MESSAGES,
                        at_work ? lanes_bus_agent_get_takes_messages (self->now.agent)
                                : self->now.agent == NULL && !lanes_lane_item_is_over (self));
  lanes_facts_set_text (shown, RUN_ID,
                        self->now.agent != NULL ? lanes_bus_agent_get_run (self->now.agent) : NULL);
  lanes_facts_set_flag (shown, CAN_STOP, at_work);
  lanes_facts_set_flag (shown, CAN_RETRY,
                        self->now.agent != NULL && self->now.outcome != LANES_TASK_QUEUED);
}

static void
refresh (LanesLaneItem *self)
{
  lanes_situation_update (&self->now);
  if (self->now.standing != LANES_STANDING_TAKEN_OVER)
    g_clear_object (&self->lease);

  g_object_freeze_notify (G_OBJECT (self));
  refresh_texts (self);
  refresh_costs (self);
  refresh_flags (self);
  refresh_pause (self);
  refresh_parking (self);
  refresh_forks (self);
  refresh_offer (self);
  refresh_place (self);
  refresh_agent (self);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
on_interfaces_changed (LanesLaneItem *self)
{
  g_autolist (GDBusProxy) interfaces = g_dbus_object_get_interfaces (G_DBUS_OBJECT (self->object));

  g_set_object (&self->now.agent, lanes_bus_object_peek_agent (self->object));
  for (GList *link = interfaces; link != NULL; link = link->next)
    {
      g_signal_handlers_disconnect_by_func (link->data, refresh, self);
      g_signal_connect_object (link->data, "g-properties-changed", G_CALLBACK (refresh), self,
                               G_CONNECT_SWAPPED);
    }
  refresh (self);
}

LanesLaneItem *
lanes_lane_item_new (LanesBusLane *lane)
{
  LanesLaneItem *self = g_object_new (LANES_TYPE_LANE_ITEM, NULL);

  self->object = LANES_BUS_OBJECT (g_dbus_interface_dup_object (G_DBUS_INTERFACE (lane)));
  self->now.lane = g_object_ref (lane);
  self->feed = lanes_feed_new (lane);
  lanes_facts_take_text (LANES_FACTS (self), NAME,
                         lanes_text_line (lanes_bus_lane_get_name (lane), MAX_LINE));
  g_signal_connect_object (self->feed, "replaced", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->object, "notify", G_CALLBACK (on_interfaces_changed), self,
                           G_CONNECT_SWAPPED);
  on_interfaces_changed (self);
  return self;
}

LanesBusLane *
lanes_lane_item_get_lane (LanesLaneItem *self)
{
  return self->now.lane;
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

const char *
lanes_lane_item_get_run_id (LanesLaneItem *self)
{
  return lanes_facts_get_text (LANES_FACTS (self), RUN_ID);
}

LanesStanding
lanes_lane_item_get_standing (LanesLaneItem *self)
{
  return self->now.standing;
}

gboolean
lanes_lane_item_agent_has_control (LanesLaneItem *self)
{
  return self->now.phase == LANES_PHASE_RUNNING && self->now.control == LANES_CONTROL_AGENT;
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
lanes_lane_item_can_park (LanesLaneItem *self)
{
  return lanes_facts_get_flag (LANES_FACTS (self), CAN_PARK);
}

gboolean
lanes_lane_item_is_parked (LanesLaneItem *self)
{
  return lanes_facts_get_flag (LANES_FACTS (self), IS_PARKED);
}

gboolean
lanes_lane_item_matches (LanesLaneItem *self, const char *words)
{
  static const guint searched[] = { NAME, TASK, AGENT, LINE, PLACE };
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
                                     self->now.phase == LANES_PHASE_RUNNING &&
                                             !lanes_situation_has_failed (&self->now)
                                         ? LANES_NEED_STUCK
                                         : LANES_NEED_FAILURE,
                                     trouble);
}

LanesNeed *
lanes_lane_item_get_need (LanesLaneItem *self)
{
  return self->now.need;
}

void
lanes_lane_item_set_need (LanesLaneItem *self, LanesNeed *need)
{
  if (self->now.need == need)
    return;
  if (self->now.need != NULL)
    g_signal_handlers_disconnect_by_func (self->now.need, refresh, self);
  if (need != NULL)
    g_signal_connect_object (need, "notify::summary", G_CALLBACK (refresh), self,
                             G_CONNECT_SWAPPED);
  g_set_object (&self->now.need, need);
  refresh (self);
}

LANES_SUSPENDS static void
take_over (LanesLaneItem *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesLease) lease = lanes_lease_acquire (self->now.lane, &error);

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
lanes_lane_item_is_selected (LanesLaneItem *self)
{
  return lanes_facts_get_flag (LANES_FACTS (self), SELECTED);
}

void
lanes_lane_item_set_selected (LanesLaneItem *self, gboolean selected)
{
  lanes_facts_set_flag (LANES_FACTS (self), SELECTED, selected);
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
  g_clear_object (&self->now.lane);
  g_clear_object (&self->now.agent);
  g_clear_object (&self->feed);
  g_clear_object (&self->lease);
  g_clear_object (&self->now.need);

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
