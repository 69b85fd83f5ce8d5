#include "config.h"

/* Asking a lane to park, wake or start again, and knowing when it is idle. lanes-lane-life.c does
 * what is asked here. */
#include "lanes-lane-private.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-group.h"

const char *
lanes_parking_describe (LanesParking parking)
{
  static const char *const sentences[] = {
    [LANES_PARKING_SAVED] = N_ ("Parked on disk with its running programs. It uses no memory."),
    [LANES_PARKING_FROZEN] =
        N_ ("Parked, with its programs frozen. They cannot be saved to disk, "
            "so they stay in memory, and only its files outside ~/Downloads outlast a reboot. "
            "“lanes park --files-only” ends them and frees the memory."),
    [LANES_PARKING_FILES] =
        N_ ("Parked with its files only. It uses no memory, and its programs will start afresh."),
  };

  return _ (sentences[parking]);
}

static LanesPhase
get_phase (LanesLane *self)
{
  return self->status.state.phase;
}

static gboolean
is_parking (LanesLane *self)
{
  return self->parking_wish != LANES_PARKING_NONE;
}

/* Fails if parking or waking has, since the lane had had @n_setbacks. */
static gboolean
check_setbacks (LanesLane *self, guint n_setbacks, GError **error)
{
  if (self->n_setbacks == n_setbacks)
    return TRUE;
  g_propagate_error (error, g_error_copy (self->setback));
  return FALSE;
}

static LANES_SUSPENDS gboolean
wait_out_parking (LanesLane *self, GCancellable *cancellable, GError **error)
{
  while (is_parking (self) || lanes_lane_is_over (self))
    if (!lanes_lane_wait_for_change (self, cancellable, error))
      return FALSE;
  return TRUE;
}

/* Checks that the lane has run, and that @change can be made to it. */
static LANES_SUSPENDS gboolean
prepare_to_stop (LanesLane *self, LanesChange change, GError **error)
{
  LanesState state;

  while (is_parking (self) || lanes_lane_is_over (self) ||
         (get_phase (self) == LANES_PHASE_STARTING && self->status.parking != LANES_PARKING_NONE))
    if (!lanes_lane_wait_for_change (self, NULL, error))
      return FALSE;
  if (get_phase (self) != LANES_PHASE_RUNNING && self->status.parking == LANES_PARKING_NONE)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The lane is not running yet. Try again once it has started."));

  state = self->status.state;
  return lanes_state_apply (&state, change, error);
}

static void
interrupt (LanesLane *self)
{
  lanes_lane_end_turn (self);
  lanes_screen_abandon_input (self->screen);
  g_cancellable_cancel (self->outage);
}

static LANES_SUSPENDS gboolean
park_alone (LanesLane *self, LanesKeep keep, GError **error)
{
  LanesParking wish = self->parts.plan->saves_memory ? LANES_PARKING_SAVED : LANES_PARKING_FROZEN;
  guint n_setbacks;

  if (keep == LANES_KEEP_FILES)
    wish = LANES_PARKING_FILES;
  if (!prepare_to_stop (self, LANES_CHANGE_PARK, error))
    return FALSE;

  /* It is parked already, or still waits in the queue to wake. */
  if (!self->holds_memory || self->status.parking == wish)
    return lanes_lane_change (self, LANES_CHANGE_PARK,
                              lanes_parking_describe (self->status.parking), error);

  n_setbacks = self->n_setbacks;
  self->parking_wish = wish;
  interrupt (self);
  lanes_lane_set_label (self, LANES_LABEL_REASON, _ ("Parking…"));
  lanes_lane_emit_changed (self);
  if (!wait_out_parking (self, NULL, error) || !check_setbacks (self, n_setbacks, error))
    return FALSE;
  lanes_lane_commit (self);
  return TRUE;
}

static void
rouse (LanesLane *self)
{
  if (get_phase (self) == LANES_PHASE_PARKED && !is_parking (self) && !self->is_left)
    lanes_lane_change (self, self->holds_memory ? LANES_CHANGE_THAW : LANES_CHANGE_WAKE, NULL,
                       NULL);
}

void
lanes_lane_rouse_fellows (LanesLane *self)
{
  g_autoptr (GPtrArray) fellows = lanes_group_dup_fellows (self);

  for (guint i = 0; i < fellows->len; i++)
    rouse (fellows->pdata[i]);
}

/* One that has yet to be admitted is not in the VM. */
static gboolean
is_in_memory (LanesLane *self)
{
  return self->holds_memory && !lanes_lane_is_over (self);
}

/* Whichever member wakes first brings back the memory of all. */
static void
note_group_size (LanesLane *self, GPtrArray *fellows)
{
  guint64 bytes = self->status.memory_used;

  for (guint i = 0; i < fellows->len; i++)
    bytes += ((LanesLane *) fellows->pdata[i])->status.memory_used;
  if (bytes == 0)
    return;

  self->group_bytes = bytes;
  for (guint i = 0; i < fellows->len; i++)
    ((LanesLane *) fellows->pdata[i])->group_bytes = bytes;
}

/* Its fellows lose nothing, whatever @keep says. */
gboolean
lanes_lane_park (LanesLane *self, LanesKeep keep, GError **error)
{
  g_autoptr (GPtrArray) fellows = lanes_group_dup_fellows (self);

  if (self->parts.options->share != NULL)
    note_group_size (self, fellows);
  for (guint i = 0; i < fellows->len; i++)
    {
      LanesLane *fellow = fellows->pdata[i];

      if (!prepare_to_stop (self, LANES_CHANGE_PARK, error))
        return FALSE;
      if (is_in_memory (fellow) && !park_alone (fellow, LANES_KEEP_MEMORY, error))
        {
          g_prefix_error (error, _ ("A group parks as one, and “%s” did not: "),
                          lanes_lane_get_name (fellow));
          lanes_lane_rouse_fellows (self);
          return FALSE;
        }
    }
  if (park_alone (self, keep, error))
    return TRUE;
  lanes_lane_rouse_fellows (self);
  return FALSE;
}

gboolean
lanes_lane_wake (LanesLane *self, LanesKeep keep, GCancellable *cancellable, GError **error)
{
  guint n_setbacks;

  if (!wait_out_parking (self, cancellable, error))
    return FALSE;
  if (keep == LANES_KEEP_FILES && self->status.parking == LANES_PARKING_FROZEN &&
      !lanes_lane_park (self, keep, error))
    return FALSE;
  if (keep == LANES_KEEP_FILES && self->status.parking != LANES_PARKING_NONE && !self->holds_memory)
    self->wakes_cold = TRUE;

  if (get_phase (self) == LANES_PHASE_PARKED)
    lanes_lane_rouse_fellows (self);

  n_setbacks = self->n_setbacks;
  for (rouse (self);
       self->status.parking != LANES_PARKING_NONE || is_parking (self) || lanes_lane_is_over (self);
       rouse (self))
    if (!lanes_lane_wait_for_change (self, cancellable, error) ||
        !check_setbacks (self, n_setbacks, error))
      return FALSE;
  return TRUE;
}

gboolean
lanes_lane_wait_until_ready (LanesLane *self,
                             gboolean for_agent,
                             GCancellable *cancellable,
                             GError **error)
{
  g_autoptr (LanesLaneUse) use G_GNUC_UNUSED = lanes_lane_use (self);

  while (!lanes_lane_is_ready (self) ||
         (for_agent && self->status.state.control != LANES_CONTROL_AGENT))
    {
      /* A call that was cut short by the parking must not undo it. */
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (self->status.parking != LANES_PARKING_NONE &&
                  self->status.state.control != LANES_CONTROL_PAUSED
              ? !lanes_lane_wake (self, LANES_KEEP_MEMORY, cancellable, error)
              : !lanes_lane_wait_for_change (self, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lanes_lane_restart_from (LanesLane *self,
                         const char *save,
                         GCancellable *cancellable,
                         GError **error)
{
  guint n_setbacks;

  if (!prepare_to_stop (self, LANES_CHANGE_RESTART, error))
    return FALSE;

  n_setbacks = self->n_setbacks;
  g_free (self->parts.save);
  self->parts.save = g_strdup (save);
  self->may_still_run = FALSE;
  self->status.parking = LANES_PARKING_NONE;
  interrupt (self);
  if (self->holds_memory)
    lanes_lane_change (self, LANES_CHANGE_RESTART, NULL, NULL);
  rouse (self);

  while (self->parts.save != NULL || get_phase (self) == LANES_PHASE_STARTING)
    if (!lanes_lane_wait_for_change (self, cancellable, error) ||
        !check_setbacks (self, n_setbacks, error))
      return FALSE;
  return TRUE;
}

LanesLaneUse *
lanes_lane_use (LanesLane *self)
{
  self->n_uses++;
  return (LanesLaneUse *) g_object_ref (self);
}

void
lanes_lane_use_end (LanesLaneUse *use)
{
  g_autoptr (LanesLane) self = (LanesLane *) use;

  self->n_uses--;
  self->last_use = g_get_monotonic_time ();
}

static gboolean
is_idle (LanesLane *self)
{
  return get_phase (self) == LANES_PHASE_RUNNING &&
         self->status.state.control != LANES_CONTROL_HUMAN && self->n_uses == 0 &&
         !self->body_lock.held && lanes_proxy_count_in_flight (self->proxy) == 0 &&
         !lanes_lane_is_asking (self);
}

/* Whether @self and its fellows are all idle. @since gets the last use of any. */
static gboolean
are_all_idle (LanesLane *self, gint64 *since)
{
  g_autoptr (GPtrArray) fellows = lanes_group_dup_fellows (self);
  gboolean idle = is_idle (self);

  *since = self->last_use;
  for (guint i = 0; i < fellows->len; i++)
    {
      LanesLane *fellow = fellows->pdata[i];

      idle &= is_idle (fellow) || !is_in_memory (fellow);
      *since = MAX (*since, fellow->last_use);
    }
  return idle;
}

gint64
lanes_lane_get_idle_since (LanesLane *self)
{
  gint64 since;

  return are_all_idle (self, &since) ? since : g_get_monotonic_time ();
}

gboolean
lanes_lane_can_park_itself (LanesLane *self)
{
  gint64 since;

  return self->parts.plan->saves_memory && are_all_idle (self, &since) && !is_parking (self) &&
         !self->status.disconnected;
}
