#include "config.h"

/* A lane from its first admission to its end. One fiber makes the lane match its state, a step at a
 * time. A *stint* is one stretch in which the lane has processes: parking ends one, and waking
 * begins the next. */
#include "lanes-lane-private.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-lane-life.h"
#include "lanes-record.h"
#include "lanes-save.h"

#define EXIT_GRACE_MS 30000
#define FLUSH_PATIENCE_MS 30000
#define RECONNECT_INTERVAL_MS 250

/* A logout signals the lanes and the daemon together, in no order. */
#define LOGOUT_GRACE_MS 500

static void
fail (LanesLane *self, const char *reason)
{
  lanes_lane_change (self, LANES_CHANGE_FAIL, reason, NULL);
}

static gboolean
is_waking (LanesLane *self)
{
  return self->status.state.phase == LANES_PHASE_STARTING &&
         self->status.parking != LANES_PARKING_NONE;
}

static void
on_notice (LanesLane *self, const char *id, const char *text)
{
  if (g_str_equal (id, self->parts.id))
    lanes_lane_report (self, text);
}

/* What goes on beside a stint */

static gboolean
can_wake_from_files (LanesLane *self)
{
  return LANES_BACKEND_GET_IFACE (self->parts.backend)->wake != NULL;
}

/* Failing removes a lane's files. One that dies while it is parked or wakes keeps them, and so does
 * one that goes down with the daemon, which the next daemon finds stopped. */
static LANES_SUSPENDS void
watch_for_exit (LanesLane *self)
{
  g_autoptr (GCancellable) stint = g_object_ref (self->stint);
  g_autofree char *reason =
      lanes_backend_wait_for_exit (self->parts.backend, self->parts.id, stint);

  if (reason != NULL && self->status.state.phase == LANES_PHASE_RUNNING)
    lanes_sleep (LOGOUT_GRACE_MS, stint, NULL);
  if (reason == NULL || g_cancellable_is_cancelled (stint))
    return;

  if (is_waking (self) ||
      (self->status.state.phase == LANES_PHASE_PARKED && can_wake_from_files (self)))
    {
      g_cancellable_cancel (stint);
      lanes_lane_emit_changed (self);
    }
  else if (!self->is_leaving)
    fail (self, reason);
}

/* A lane without the guest program reaches its proxy through a network card. If the card is gone
 * because the VM is, watch_for_exit() has the better reason, so it gets time to give it. */
static LANES_SUSPENDS void
serve_network (LanesLane *self)
{
  g_autoptr (GCancellable) stint = g_object_ref (self->stint);
  g_autoptr (GError) error = NULL;
  GIOStream *connection;

  while ((connection = lanes_backend_accept (self->parts.backend, self->parts.id, stint, &error)) !=
         NULL)
    {
      lanes_proxy_serve (self->proxy, connection);
      g_object_unref (connection);
    }
  if (lanes_sleep (EXIT_GRACE_MS, stint, NULL))
    fail (self, error->message);
}

static void
begin_stint (LanesLane *self)
{
  self->stint = lanes_deadline_new (self->life, LANES_NO_TIME_LIMIT);
}

static LANES_SUSPENDS void
watch_stint (LanesLane *self)
{
  lanes_fiber_spawn_for (self, watch_for_exit);
  lanes_fiber_spawn_for (self, lanes_lane_keep_measuring);
  if (!self->parts.plan->has_guest)
    lanes_fiber_spawn_for (self, serve_network);

  /* They take their reference to this stint before it can end. */
  lanes_fiber_yield ();
}

static LANES_SUSPENDS void
end_stint (LanesLane *self)
{
  lanes_lane_disconnect (self);
  g_cancellable_cancel (self->stint);
  g_clear_object (&self->stint);
  g_clear_object (&self->outage);
  self->frozen = self->stands_still = FALSE;
  lanes_lane_update_screen (self);
}

static void
give_memory_back (LanesLane *self)
{
  self->status.memory_used = self->screen_bytes = 0;
  self->holds_memory = FALSE;
}

static LANES_SUSPENDS void
set_frozen (LanesLane *self, gboolean frozen)
{
  g_autoptr (GError) error = NULL;

  /* Thawing also sets a guest's clock. */
  self->clock_is_stale = FALSE;
  if (!lanes_backend_set_frozen (self->parts.backend, self->parts.id, frozen, self->life, &error) &&
      !lanes_lane_is_over (self))
    lanes_lane_report (self, error->message);

  self->frozen = frozen;
  self->stands_still = frozen && error == NULL;
  lanes_lane_update_screen (self);
  lanes_lane_emit_changed (self);
}

/* Parking */

static void
note_setback (LanesLane *self, const GError *error)
{
  g_clear_error (&self->setback);
  self->setback = g_error_copy (error);
  self->n_setbacks++;
}

static void
become_parked (LanesLane *self, LanesParking parking, const char *reason)
{
  if (lanes_lane_is_over (self))
    return;
  if (parking != LANES_PARKING_FROZEN)
    give_memory_back (self);
  self->status.parking = parking;
  lanes_lane_change (self, LANES_CHANGE_PARK, reason, NULL);
  lanes_lane_set_label (self, LANES_LABEL_REASON, reason);
}

/* So that a cold boot finds its files and cookies, should its memory not restore. */
static LANES_SUSPENDS void
flush_files (LanesLane *self)
{
  g_autoptr (GCancellable) patience = lanes_deadline_new (self->life, FLUSH_PATIENCE_MS);
  g_autoptr (LanesLink) link = self->link != NULL ? g_object_ref (self->link) : NULL;
  g_autoptr (JsonObject) reply G_GNUC_UNUSED =
      link != NULL ? lanes_link_ask (link, "flush-home", NULL, patience, NULL) : NULL;
}

/* Not cancellable, or nobody would know whether the lane still runs; but a host that is away must
 * not hold up its removal. */
static LANES_SUSPENDS gboolean
put_away (LanesLane *self, LanesParking parking, GError **error)
{
  if (self->frozen)
    set_frozen (self, FALSE);
  if (self->parts.plan->saves_memory)
    flush_files (self);
  end_stint (self);
  return lanes_backend_park (self->parts.backend, self->parts.id,
                             parking == LANES_PARKING_SAVED ? LANES_KEEP_MEMORY : LANES_KEEP_FILES,
                             self->parts.plan->host != NULL ? self->life : NULL, error);
}

static LANES_SUSPENDS void
park (LanesLane *self)
{
  g_autoptr (LanesLock) body = lanes_lock_acquire (&self->body_lock, NULL, NULL);
  LanesParking parking = self->parking_wish;
  g_autoptr (GError) error = NULL;

  lanes_lane_commit (self);
  if (parking == LANES_PARKING_FROZEN)
    {
      lanes_lane_take_last_look (self);
      set_frozen (self, TRUE);
    }
  else if (!put_away (self, parking, &error))
    {
      g_prefix_error (&error, "%s ", _ ("The lane could not be parked, and runs on."));
      note_setback (self, error);
      begin_stint (self);
      watch_stint (self);
      if (self->status.state.phase == LANES_PHASE_PARKED)
        lanes_lane_change (self, LANES_CHANGE_THAW, NULL, NULL);
      lanes_lane_report (self, error->message);
    }

  if (error == NULL)
    lanes_record_save_frame (self);
  self->parking_wish = LANES_PARKING_NONE;
  if (error == NULL)
    become_parked (self, parking, lanes_parking_describe (parking));
  lanes_lane_emit_changed (self);
}

/* Its programs have ended while they were frozen. */
static LANES_SUSPENDS void
park_remains (LanesLane *self)
{
  end_stint (self);
  self->parking_wish = LANES_PARKING_NONE;

  /* A rollback may have come meanwhile. */
  if (self->status.state.phase != LANES_PHASE_STARTING)
    become_parked (self, LANES_PARKING_FILES, lanes_parking_describe (LANES_PARKING_FILES));
  lanes_lane_emit_changed (self);
}

/* Starting */

static LANES_SUSPENDS gboolean
start_backend (LanesLane *self, GCancellable *deadline, GError **error)
{
  const LanesLaneParts *parts = &self->parts;
  gboolean warm = self->status.parking == LANES_PARKING_SAVED && !self->wakes_cold;
  guint64 bytes;

  if (parts->link != NULL)
    return TRUE;

  /* It only did not answer when it was adopted. */
  if (self->may_still_run && !self->wakes_cold &&
      lanes_backend_read_memory (parts->backend, parts->id, &bytes, deadline, NULL))
    {
      self->status.parking = LANES_PARKING_SAVED;
      set_frozen (self, FALSE);
      return TRUE;
    }
  if (parts->save != NULL)
    return lanes_backend_destroy (parts->backend, parts->id, NULL, error) &&
           lanes_backend_start_from (parts->backend, parts->id, parts->save, parts->options,
                                     parts->plan, deadline, error) &&
           lanes_save_restore_copies (parts->save, self, error);
  if (is_waking (self))
    return lanes_backend_wake (parts->backend, parts->id, parts->options, parts->plan,
                               warm ? LANES_KEEP_MEMORY : LANES_KEEP_FILES, deadline, error);
  return lanes_backend_start (parts->backend, parts->id, parts->options, parts->plan, deadline,
                              error);
}

/* @started tells whether the lane got as far as having processes. */
static LANES_SUSPENDS gboolean
bring_up (LanesLane *self, gboolean *started, GError **error)
{
  g_autoptr (GCancellable) deadline = NULL;

  end_stint (self);
  begin_stint (self);
  deadline = lanes_lane_new_start_deadline (self);
  if ((*started = start_backend (self, deadline, error)))
    watch_stint (self);
  if (!*started || !lanes_lane_connect (self, deadline, error))
    return lanes_deadline_explain (
        deadline, error,
        _ ("The lane did not start in time. Run “lanes doctor”, or start fewer lanes at once."));

  lanes_lane_measure (self, self->stint);
  return !g_cancellable_set_error_if_cancelled (self->stint, error);
}

/* A lane that does not wake keeps whatever can be kept. */
static LANES_SUSPENDS void
stay_parked (LanesLane *self, gboolean started, const GError *cause)
{
  LanesParking parking = self->status.parking;
  const char *why =
      lanes_error_is_cancelled (cause) ? _ ("It stopped again at once.") : cause->message;
  g_autoptr (GError) error = NULL;

  if (started &&
      (self->wakes_cold || parking != LANES_PARKING_SAVED || !put_away (self, parking, NULL)))
    {
      parking = LANES_PARKING_FILES;
      put_away (self, parking, NULL);
    }
  end_stint (self);

  self->status.offers_cold_boot = parking == LANES_PARKING_SAVED;
  if (self->status.offers_cold_boot)
    lanes_fail (&error, LANES_ERROR_FAILED,
                _ ("The lane did not wake, and is still parked. %s “lanes resume --cold %s” starts "
                   "it from its files, without its running programs."),
                why, lanes_lane_get_name (self));
  else
    lanes_fail (&error, LANES_ERROR_FAILED, _ ("The lane did not wake, and its files are kept. %s"),
                why);
  note_setback (self, error);
  become_parked (self, parking, error->message);
}

/* Failing would take its save with it. */
static LANES_SUSPENDS void
postpone_restart (LanesLane *self, const GError *cause)
{
  g_autoptr (GError) error = NULL;

  end_stint (self);
  lanes_backend_destroy (self->parts.backend, self->parts.id, NULL, NULL);
  lanes_fail (&error, LANES_ERROR_FAILED,
              _ ("The lane did not start from its save, and tries again when it is next used. %s"),
              cause->message);
  note_setback (self, error);
  become_parked (self, LANES_PARKING_FILES, error->message);
}

static LANES_SUSPENDS void
start (LanesLane *self)
{
  g_autoptr (LanesLock) body = lanes_lock_acquire (&self->body_lock, NULL, NULL);
  g_autoptr (GError) error = NULL;
  gboolean started;

  /* From here on the next daemon cannot take it to be on disk. */
  if (self->has_run)
    lanes_lane_commit (self);
  if (bring_up (self, &started, &error))
    {
      gboolean is_cold =
          is_waking (self) && (self->wakes_cold || self->status.parking == LANES_PARKING_FILES);

      if (is_cold || self->parts.save != NULL)
        self->n_fresh_starts++;
      if (is_cold)
        lanes_lane_tell_agent (self, _ ("The lane was started again from its files. The programs "
                                        "that ran in it, and what they had not saved, are gone."));
      g_clear_pointer (&self->parts.save, g_free);
      self->has_run = TRUE;
      self->may_still_run = FALSE;
      lanes_lane_commit (self);
      if (is_waking (self) && g_cancellable_set_error_if_cancelled (self->stint, &error))
        stay_parked (self, started, error);
      else
        lanes_lane_change (self, LANES_CHANGE_READY, NULL, NULL);
    }
  else if (self->has_run && self->parts.save != NULL)
    postpone_restart (self, error);
  else if (is_waking (self))
    stay_parked (self, started, error);
  else
    fail (self, error->message);
  self->wakes_cold = FALSE;
}

/* Running */

/* One attempt. A lane whose connections keep dropping must not keep the daemon busy. A lane on
 * another host waits for its link however long that takes. */
static LANES_SUSPENDS void
reconnect (LanesLane *self)
{
  g_autoptr (GError) error = NULL;

  if (self->outage == NULL || g_cancellable_is_cancelled (self->outage))
    {
      g_clear_object (&self->outage);
      self->outage = lanes_lane_new_start_deadline (self);
    }

  if (lanes_sleep (RECONNECT_INTERVAL_MS, self->outage, &error) &&
      lanes_lane_connect (self, self->outage, &error))
    lanes_lane_emit_changed (self);
  else if (lanes_deadline_has_expired (self->outage) && self->parts.options->on == NULL)
    fail (self, _ ("The connection to the lane was lost and did not come back."));
  else
    g_debug ("Reconnecting to %s: %s", lanes_lane_get_name (self), error->message);
}

/* Its tile may have been showing a thumbnail, or nothing. It may be let go during the look. */
static LANES_SUSPENDS void
freeze (LanesLane *self)
{
  lanes_lane_take_last_look (self);
  if (lanes_lane_is_held (self))
    set_frozen (self, TRUE);
}

static LANES_SUSPENDS void
keep_running (LanesLane *self)
{
  gboolean held = lanes_lane_is_held (self);
  gboolean cut_off = !held && !lanes_lane_is_connected (self);

  if (!cut_off)
    g_clear_object (&self->outage);

  if (self->status.disconnected != (cut_off || self->out_of_reach))
    {
      self->status.disconnected = cut_off || self->out_of_reach;
      lanes_lane_emit_changed (self);
    }
  else if (held && !self->frozen)
    freeze (self);
  else if (!held && (self->frozen || (self->clock_is_stale && !cut_off)))
    set_frozen (self, FALSE);
  else if (cut_off)
    reconnect (self);
  else if (!held && self->setup_is_stale && self->link != NULL)
    lanes_lane_refresh_setup (self);
  else
    lanes_lane_wait_for_change (self, NULL, NULL);
}

static LANES_SUSPENDS void
destroy (LanesLane *self)
{
  g_autoptr (LanesLock) body = lanes_lock_acquire (&self->body_lock, NULL, NULL);
  g_autoptr (GError) error = NULL;

  lanes_lane_commit (self);
  end_stint (self);
  if (!lanes_backend_destroy (self->parts.backend, self->parts.id, NULL, &error))
    {
      self->has_remains = TRUE;
      lanes_lane_report (self, error->message);
    }
  give_memory_back (self);
}

/* Nobody knows whether the earlier daemon left it frozen. A paused lane thaws only to show its
 * screen. */
static LANES_SUSPENDS void
join (LanesLane *self)
{
  gboolean held = lanes_lane_is_held (self);

  begin_stint (self);
  watch_stint (self);
  if (held && (!self->has_display || self->status.state.phase == LANES_PHASE_PARKED))
    return;

  set_frozen (self, FALSE);
  if (held)
    reconnect (self);
}

/* What has begun is finished first, so that the next daemon finds the lane whole. */
static gboolean
can_let_go (LanesLane *self)
{
  return self->is_left && self->parking_wish == LANES_PARKING_NONE &&
         (self->frozen || self->status.state.phase == LANES_PHASE_STARTING || !self->holds_memory ||
          self->parts.plan->host != NULL);
}

static LANES_SUSPENDS void
live (LanesLane *self)
{
  if (self->holds_memory && self->status.state.phase != LANES_PHASE_STARTING &&
      !lanes_lane_is_over (self))
    join (self);

  while (!lanes_lane_is_over (self) && !can_let_go (self))
    {
      if (self->status.state.phase == LANES_PHASE_STARTING)
        start (self);
      else if (g_cancellable_is_cancelled (self->stint))
        park_remains (self);
      else if (self->parking_wish != LANES_PARKING_NONE)
        park (self);
      else if (self->holds_memory)
        keep_running (self);
      else
        lanes_lane_wait_for_change (self, NULL, NULL);
    }

  if (lanes_lane_is_over (self))
    destroy (self);
  else
    g_cancellable_cancel (self->stint);
  self->is_tended = FALSE;
  lanes_lane_emit_changed (self);
}

static void
tend (LanesLane *self)
{
  if (self->is_tended)
    return;
  self->is_tended = TRUE;
  g_signal_connect_object (self->parts.backend, "notice", G_CALLBACK (on_notice), self,
                           G_CONNECT_SWAPPED);
  lanes_lane_heed_breaches (self);
  lanes_lane_prepare_connections (self);
  lanes_fiber_spawn_for (self, live);
}

void
lanes_lane_admit (LanesLane *self)
{
  self->holds_memory = TRUE;
  tend (self);
  lanes_lane_change (self, LANES_CHANGE_ADMIT, NULL, NULL);
}

void
lanes_lane_adopt (LanesLane *self)
{
  self->last_use = g_get_monotonic_time ();
  lanes_lane_update_gate (self);
  tend (self);
}

guint
lanes_lane_count_fresh_starts (LanesLane *self)
{
  return self->n_fresh_starts;
}

void
lanes_lane_leave (LanesLane *self)
{
  self->is_left = TRUE;
  lanes_lane_update_gate (self);
  g_cancellable_cancel (self->outage);
  lanes_lane_emit_changed (self);
  while (self->is_tended)
    lanes_condition_wait (&self->changed, NULL, NULL);
  lanes_lane_commit (self);
}
