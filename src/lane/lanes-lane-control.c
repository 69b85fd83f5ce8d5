#include "config.h"

/* A lane's changes of state, and who may act in it when. */
#include "lanes-gate-traffic.h"
#include "lanes-lane-private.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"

/* Freezing only saves CPU, so nobody is kept waiting long for it. */
#define FREEZE_PATIENCE_MS 15000

static const struct
{
  LanesEventType type;
  const char *summary;
} records[] = {
  [LANES_CHANGE_ADMIT] = { LANES_EVENT_LANE, N_ ("Starting") },
  [LANES_CHANGE_READY] = { LANES_EVENT_LANE, N_ ("Running") },
  [LANES_CHANGE_PARK] = { LANES_EVENT_LANE, N_ ("Parked") },
  [LANES_CHANGE_WAKE] = { LANES_EVENT_LANE, N_ ("Waking") },
  [LANES_CHANGE_THAW] = { LANES_EVENT_LANE, N_ ("Running") },
  [LANES_CHANGE_RESTART] = { LANES_EVENT_LANE, N_ ("Starting again") },
  [LANES_CHANGE_END] = { LANES_EVENT_LANE, N_ ("Ended") },
  [LANES_CHANGE_FAIL] = { LANES_EVENT_LANE, N_ ("Failed") },
  [LANES_CHANGE_PAUSE] = { LANES_EVENT_CONTROL, N_ ("Paused") },
  [LANES_CHANGE_RESUME] = { LANES_EVENT_CONTROL, N_ ("Resumed") },
  [LANES_CHANGE_TAKE_OVER] = { LANES_EVENT_CONTROL, N_ ("Taken over") },
  [LANES_CHANGE_HAND_BACK] = { LANES_EVENT_CONTROL, N_ ("Handed back") },
  [LANES_CHANGE_LOSE_PERSON] = { LANES_EVENT_CONTROL,
                                 N_ ("Paused, because the window that had taken over is gone") },
};

/* Not awaited, since a full disk must never keep a lane from being paused. History is written in
 * order, so this is committed before whatever the change allows. */
void
lanes_lane_note_state (LanesLane *self,
                       LanesEventType type,
                       const char *summary,
                       const char *reason)
{
  g_autoptr (JsonObject) details = json_object_new ();

  lanes_json_set_text (details, "phase",
                       lanes_enum_to_nick (LANES_TYPE_PHASE, (int) self->status.state.phase));
  lanes_json_set_text (details, "control",
                       lanes_enum_to_nick (LANES_TYPE_CONTROL, (int) self->status.state.control));
  lanes_json_set_text (details, "reason", reason);
  lanes_journal_note (self->parts.journal, type, summary, details);
}

void
lanes_lane_end_turn (LanesLane *self)
{
  g_autoptr (GCancellable) turn = self->turn;

  self->turn = g_cancellable_new ();
  g_cancellable_cancel (turn);
}

static void
end_takeover (LanesLane *self)
{
  gboolean denied;

  lanes_takeover_end (self->takeover);
  g_clear_object (&self->takeover);

  /* Where the person went is not the agent's to know. */
  g_strfreev (lanes_gate_take_refusals (self->parts.gate, &denied));
}

static void
shut (LanesLane *self)
{
  lanes_gate_close (self->parts.gate);
  lanes_proxy_close (self->proxy);
  lanes_lane_end_turn (self);
  g_cancellable_cancel (self->life);
}

gboolean
lanes_lane_is_held (LanesLane *self)
{
  return self->is_left || self->status.state.control == LANES_CONTROL_PAUSED ||
         self->status.state.phase == LANES_PHASE_PARKED;
}

void
lanes_lane_update_gate (LanesLane *self)
{
  lanes_gate_set_awaits_hand_back (self->parts.gate, self->status.awaits_hand_back);
  lanes_gate_set_control (self->parts.gate, lanes_lane_is_held (self) ? LANES_CONTROL_PAUSED
                                                                      : self->status.state.control);
}

void
lanes_lane_update_screen (LanesLane *self)
{
  LanesState state = self->status.state;

  lanes_screen_set_frozen (self->screen, self->frozen || self->out_of_reach);
  lanes_screen_hold_input (self->screen, state.phase == LANES_PHASE_RUNNING &&
                                             state.control == LANES_CONTROL_PAUSED);
}

gboolean
lanes_lane_change (LanesLane *self, LanesChange change, const char *reason, GError **error)
{
  LanesState before = self->status.state;
  LanesState *state = &self->status.state;

  if (!lanes_state_apply (state, change, error))
    return FALSE;
  if (state->phase == before.phase && state->control == before.control &&
      change != LANES_CHANGE_TAKE_OVER)
    return TRUE;

  lanes_lane_note_state (self, records[change].type,
                         reason != NULL ? reason : _ (records[change].summary), reason);
  self->last_use = g_get_monotonic_time ();
  if (state->phase != before.phase)
    {
      self->status.queue_position = 0;
      self->status.disconnected = FALSE;
      if (state->phase == LANES_PHASE_RUNNING || lanes_lane_is_over (self))
        {
          self->status.parking = LANES_PARKING_NONE;
          self->status.offers_cold_boot = FALSE;
        }
      lanes_lane_set_label (self, LANES_LABEL_REASON, reason);
    }
  self->status.interruptions += state->control == LANES_CONTROL_PAUSED;
  if (self->takeover != NULL)
    end_takeover (self);
  if (change == LANES_CHANGE_TAKE_OVER)
    {
      self->status.takeovers++;
      self->status.awaits_hand_back = TRUE;
      lanes_lane_end_turn (self);
      lanes_screen_abandon_input (self->screen);
    }
  else if (self->status.awaits_hand_back && state->control == LANES_CONTROL_AGENT)
    {
      self->status.awaits_hand_back = FALSE;
      lanes_lane_tell_agent (
          self,
          _ ("A person took this lane over and has handed it back. The screen may have changed."));
    }

  if (lanes_lane_is_over (self))
    shut (self);
  else
    lanes_lane_update_gate (self);

  lanes_lane_update_screen (self);
  lanes_lane_emit_changed (self);
  return TRUE;
}

gboolean
lanes_lane_is_ready (LanesLane *self)
{
  return self->status.state.phase == LANES_PHASE_RUNNING && !self->out_of_reach &&
         !lanes_lane_is_held (self) && !self->frozen && self->parking_wish == LANES_PARKING_NONE &&
         lanes_lane_is_connected (self);
}

GCancellable *
lanes_lane_wait_for_turn (LanesLane *self, GCancellable *cancellable, GError **error)
{
  GCancellable *turn;

  if (!lanes_lane_wait_until_ready (self, TRUE, cancellable, error))
    return NULL;

  turn = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  lanes_deadline_follow (turn, self->turn);
  g_object_set_data_full (G_OBJECT (turn), "lanes-lane-use", lanes_lane_use (self),
                          (GDestroyNotify) lanes_lane_use_end);
  return turn;
}

LanesLink *
lanes_lane_dup_link (LanesLane *self, GCancellable *cancellable, GError **error)
{
  if (!self->parts.plan->has_guest)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                  _ ("This needs the Lanes kit, which this lane’s guest does not have. Use the "
                     "screen, the pointer and the keys instead."));
      return NULL;
    }

  if (!lanes_lane_wait_until_ready (self, FALSE, cancellable, error))
    return NULL;
  return g_object_ref (self->link);
}

gboolean
lanes_lane_type (LanesLane *self, const char *text, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLink) link = NULL;

  if (!self->parts.plan->has_guest)
    return lanes_screen_type (self->screen, text, cancellable, error);

  link = lanes_lane_dup_link (self, cancellable, error);
  return link != NULL && lanes_screen_sync (self->screen, cancellable, error) &&
         lanes_link_type (link, text, cancellable, error);
}

LanesLock *
lanes_lane_lock_input (LanesLane *self, GCancellable *cancellable, GError **error)
{
  return lanes_lock_acquire (&self->input_lock, cancellable, error);
}

static LANES_SUSPENDS void
wait_until_applied (LanesLane *self)
{
  g_autoptr (GCancellable) patience = lanes_deadline_new (NULL, FREEZE_PATIENCE_MS);

  lanes_lane_commit (self);
  while (self->status.state.phase == LANES_PHASE_RUNNING && !self->out_of_reach &&
         self->frozen != (self->status.state.control == LANES_CONTROL_PAUSED))
    if (!lanes_lane_wait_for_change (self, patience, NULL))
      return;
}

gboolean
lanes_lane_pause (LanesLane *self, GError **error)
{
  if (!lanes_lane_change (self, LANES_CHANGE_PAUSE, NULL, error))
    return FALSE;
  wait_until_applied (self);
  return TRUE;
}

gboolean
lanes_lane_resume (LanesLane *self, GError **error)
{
  if (!lanes_lane_change (self, LANES_CHANGE_RESUME, NULL, error))
    return FALSE;
  wait_until_applied (self);
  return TRUE;
}

void
lanes_lane_end (LanesLane *self)
{
  lanes_lane_change (self, LANES_CHANGE_END, NULL, NULL);
  lanes_lane_commit (self);
  while (self->is_tended)
    lanes_condition_wait (&self->changed, NULL, NULL);
}
