#include "config.h"

/* Taking up the lanes that an earlier daemon left, and leaving lanes for the next. */
#include "lanes-fleet-private.h"

#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-gate-store.h"
#include "lanes-record.h"
#include "lanes-recorder.h"

/* Under the 90 s after which systemd kills what is left of a session. */
#define LEAVING_PATIENCE_MS 80000

/* Nobody waits any more for a lane that a client or a task had queued. */
static gboolean
is_wanted (LanesLane *lane)
{
  return lane->ties.keeper == LANES_KEEPER_PERSON ||
         (lane->has_run && lane->ties.keeper != LANES_KEEPER_DAEMON);
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  const LanesLane *first = *(LanesLane *const *) a;
  const LanesLane *second = *(LanesLane *const *) b;

  return (first->created > second->created) - (first->created < second->created);
}

GPtrArray *
lanes_fleet_recall (LanesFleet *self, GHashTable *spared, GError **error)
{
  g_autoptr (GPtrArray) lanes = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GPtrArray) unwanted = g_ptr_array_new ();
  LanesLaneParts shared = { .authority = self->authority, .approvals = self->approvals };
  g_auto (GStrv) ids = lanes_record_list ();

  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (GError) cause = NULL;
      g_autoptr (LanesLane) lane = lanes_record_load (*id, self->history, &shared, &cause);

      if (g_error_matches (cause, LANES_ERROR, LANES_ERROR_UNAVAILABLE))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return NULL;
        }
      if (lane != NULL ? !is_wanted (lane)
                       : g_error_matches (cause, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        {
          g_ptr_array_add (unwanted, *id);
          continue;
        }

      if (lane == NULL || lane->has_run)
        g_hash_table_add (spared, g_strdup (*id));
      if (lane == NULL)
        g_message ("The record lanes/%s is damaged, so that lane is left as it is: %s", *id,
                   cause->message);
      else
        g_ptr_array_add (lanes, g_steal_pointer (&lane));
    }

  for (guint i = 0; i < unwanted->len; i++)
    lanes_record_remove (unwanted->pdata[i]);
  g_ptr_array_sort (lanes, compare_ages);
  return g_steal_pointer (&lanes);
}

/* Another host may or may not have finished the parking or waking that the last daemon asked for.
 */
static gboolean
is_in_doubt (LanesLane *lane)
{
  return lane->parts.plan->host != NULL && lane->has_run && lane->parts.save == NULL &&
         (lane->parking_wish == LANES_PARKING_SAVED || lane->parking_wish == LANES_PARKING_FILES ||
          lane->status.state.phase == LANES_PHASE_STARTING);
}

/* Any other lane on another host is taken to run, since asking could take as long as its link is
 * down. */
static LANES_SUSPENDS gboolean
has_processes (LanesLane *lane)
{
  gboolean is_on_disk = lane->status.parking != LANES_PARKING_NONE &&
                        lane->status.parking != LANES_PARKING_FROZEN &&
                        lane->status.state.phase != LANES_PHASE_STARTING;

  return lane->has_run && lane->parts.save == NULL && !is_on_disk && !is_in_doubt (lane) &&
         (lane->parts.plan->host != NULL ||
          lanes_backend_read_memory (lane->parts.backend, lane->parts.id, &lane->status.memory_used,
                                     NULL, NULL));
}

/* NULL if there are none. */
static LANES_SUSPENDS char *
describe_lost_secrets (LanesLane *lane)
{
  g_auto (GStrv) names = lanes_gate_recover_secrets (lane->parts.gate, NULL);
  g_autofree char *list = g_strjoinv (", ", names);

  if (names[0] == NULL)
    return NULL;
  return g_strdup_printf (
      _ ("The daemon that knew these secrets has stopped, so they are no longer filled in: %s. A "
         "secret from “lanes secret set” outlasts the daemon."),
      list);
}

static const char *
describe_fate (LanesLane *lane, gboolean was_stopped)
{
  if (lane->record.is_stale)
    return _ ("Paused, because its last changes could not be written to disk before the daemon "
              "stopped. Check its sites, then resume it.");
  if (lane->status.offers_cold_boot)
    return _ ("Parked. Its saved memory did not restore; “lanes resume --cold” starts it from its "
              "files.");
  if (was_stopped)
    return _ ("It stopped while no daemon ran, as at a reboot. Its files are kept, and its "
              "programs will start afresh.");
  return lane->status.parking != LANES_PARKING_NONE ? lanes_parking_describe (lane->status.parking)
                                                    : NULL;
}

/* Brings the recorded state into line with what is really there. */
static LANES_SUSPENDS void
take_up (LanesLane *lane)
{
  LanesLaneStatus *status = &lane->status;
  gboolean was_in_doubt = is_in_doubt (lane);
  LanesRemains remains = { status->state,
                           status->parking,
                           lane->parking_wish,
                           .must_start = !lane->has_run || lane->parts.save != NULL,
                           .is_stale = lane->record.is_stale,
                           .has_processes = has_processes (lane) };
  gboolean was_stopped = lanes_state_adopt (&remains, &status->state, &status->parking);
  g_autofree char *secrets = describe_lost_secrets (lane);
  g_autofree char *reason = NULL;
  const char *fate;

  lane->parking_wish = LANES_PARKING_NONE;
  lane->holds_memory = remains.has_processes;
  lane->may_still_run = was_stopped || was_in_doubt;
  if (status->takeovers > 0)
    lanes_recorder_withhold (lanes_recorder_for_lane (lane));
  status->offers_cold_boot &= status->parking == LANES_PARKING_SAVED;
  if (lane->record.is_stale)
    lanes_gate_mark_private (lane->parts.gate);
  if (status->state.phase == LANES_PHASE_PARKED)
    lanes_record_load_frame (lane);

  fate = describe_fate (lane, was_stopped);
  reason = fate != NULL ? g_strjoin (" ", fate, secrets, NULL) : g_strdup (secrets);
  lanes_lane_set_label (lane, LANES_LABEL_REASON, reason);
  if (secrets != NULL)
    lanes_lane_tell_agent (lane, secrets);

  /* A daemon that only lists a parked lane has done nothing to it. */
  if (remains.has_processes || was_stopped)
    lanes_lane_note_state (lane, LANES_EVENT_LANE, _ ("Adopted by a new daemon"), reason);
}

void
lanes_fleet_adopt (LanesFleet *self, LanesLane *lane)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) places =
      lanes_places_recall (lane->parts.options, lane->parts.plan, &error);

  if (places == NULL || g_hash_table_contains (self->names, lanes_lane_get_name (lane)))
    {
      g_message ("The lane of the record lanes/%s is left as it is: %s", lane->parts.id,
                 error != NULL ? error->message : "its name is taken");
      return;
    }

  lane->parts.backend = g_object_ref (((LanesPlace *) places->pdata[0])->backend);
  take_up (lane);
  if (lane->has_run)
    lanes_lane_adopt (lane);
  g_hash_table_add (self->names, g_strdup (lanes_lane_get_name (lane)));
  lanes_fleet_add (self, lane, places);
}

void
lanes_fleet_follow_clock (LanesFleet *self)
{
  LanesLane *lane;

  lanes_approvals_end_overdue (self->approvals);
  for (guint i = 0; (lane = lanes_fleet_peek (self, i)) != NULL; i++)
    {
      lane->clock_is_stale = TRUE;
      lanes_lane_emit_changed (lane);
    }
}

/* Leaving */

static gboolean
needs_daemon (LanesLane *lane)
{
  return lane->status.state.phase != LANES_PHASE_PARKED || lane->holds_memory || lane->n_uses > 0 ||
         lane->ties.port != 0 || lane->ties.keeper == LANES_KEEPER_CLIENT ||
         lane->record.is_stale || lanes_gate_holds_passing_secret (lane->parts.gate);
}

gboolean
lanes_fleet_needs_daemon (LanesFleet *self)
{
  for (guint i = 0; lanes_fleet_peek (self, i) != NULL; i++)
    if (needs_daemon (lanes_fleet_peek (self, i)))
      return TRUE;
  return lanes_pool_get_stocks (self->pool)->len > 0;
}

typedef struct
{
  guint n_lanes;
  LanesCondition changed;
} Departure;

typedef struct
{
  Departure *departure;
  LanesLane *lane;
} Farewell;

static LANES_SUSPENDS void
leave_lane (gpointer data)
{
  Farewell *farewell = data;
  g_autoptr (LanesLane) lane = farewell->lane;

  if (lanes_lane_can_park_itself (lane) && lane->parts.plan->host == NULL)
    lanes_lane_park (lane, LANES_KEEP_MEMORY, NULL);
  lanes_lane_leave (lane);
  farewell->departure->n_lanes--;
  lanes_condition_broadcast (&farewell->departure->changed);
}

static void
farewell_free (gpointer farewell)
{
  g_rc_box_release (((Farewell *) farewell)->departure);
  g_free (farewell);
}

void
lanes_fleet_prepare_to_leave (LanesFleet *self)
{
  lanes_fleet_stop_admitting (self);
  for (guint i = 0; lanes_fleet_peek (self, i) != NULL; i++)
    lanes_fleet_peek (self, i)->is_leaving = TRUE;
}

void
lanes_fleet_leave (LanesFleet *self)
{
  g_autoptr (GCancellable) patience = lanes_deadline_new (NULL, LEAVING_PATIENCE_MS);
  Departure *departure = g_rc_box_new0 (Departure);

  lanes_fleet_prepare_to_leave (self);
  for (LanesLane *lane; (lane = lanes_fleet_peek (self, departure->n_lanes)) != NULL;
       departure->n_lanes++)
    {
      Farewell farewell = { g_rc_box_acquire (departure), g_object_ref (lane) };

      lanes_fiber_spawn (leave_lane, g_memdup2 (&farewell, sizeof farewell), farewell_free);
    }
  while (departure->n_lanes > 0 && lanes_condition_wait (&departure->changed, patience, NULL))
    continue;
  g_rc_box_release (departure);
  lanes_pool_close (self->pool);
  lanes_admission_flush (self->admission);
  lanes_history_flush (self->history);
}
