#include "config.h"

#include "lanes-attempt.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-ledger.h"
#include "lanes-save-downloads.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

#define DOWNLOADS_MS (30 * 60000)
#define LAST_DOWNLOADS_MS 60000
#define EVENTS_AT_ONCE 500
#define MAX_WRITES 50
#define MAX_WRITE_CHARS 300

static const LanesTaskState states[] = {
  [LANES_ERROR_FAILED] = LANES_TASK_FAILED,
  [LANES_ERROR_INVALID] = LANES_TASK_FAILED,
  [LANES_ERROR_DENIED] = LANES_TASK_DENIED,
  [LANES_ERROR_UNAVAILABLE] = LANES_TASK_UNAVAILABLE,
  [LANES_ERROR_TIMED_OUT] = LANES_TASK_TIMED_OUT,
};

/* If not, the rest was dropped or set aside as damaged. */
static gboolean
begins_with_creation (GStrv events)
{
  g_autoptr (JsonObject) first =
      events[0] != NULL ? lanes_json_parse_object (events[0], -1, NULL) : NULL;

  return lanes_json_get_string (first, "image", NULL) != NULL;
}

/* The gate records a request before it sends it, so the history knows of every write, but for
 * those of a takeover. An earlier try's writes stay on the list. */
LANES_SUSPENDS static GStrv
list_writes (LanesHistory *history, const LanesTaskStatus *status)
{
  const char *lane_id = status->lane_id;
  g_autoptr (GPtrArray) writes = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  gboolean more = lane_id != NULL;

  for (guint i = 0; status->writes != NULL && status->writes[i] != NULL; i++)
    g_ptr_array_add (writes, g_strdup (status->writes[i]));

  for (gint64 after = 0; more && writes->len < MAX_WRITES;)
    {
      g_auto (GStrv) events = lanes_history_read (history, lane_id, after, EVENTS_AT_ONCE, NULL);

      if (events == NULL || (after == 0 && !begins_with_creation (events)))
        g_ptr_array_add (writes, g_strdup (_ ("Unknown: the history could not be read.")));
      more = events != NULL && g_strv_length (events) == EVENTS_AT_ONCE;
      for (guint i = 0; events != NULL && events[i] != NULL && writes->len < MAX_WRITES; i++)
        {
          g_autoptr (JsonObject) event = lanes_json_parse_object (events[i], -1, NULL);
          g_autofree char *request = g_strjoin (
              " ", lanes_json_get_string (event, "method", ""),
              lanes_json_get_string (event, "url", lanes_json_get_string (event, "host", "")),
              NULL);

          after = lanes_json_get_int (event, "id", after + 1);
          if (lanes_json_get_boolean (event, "write", FALSE))
            g_ptr_array_add (writes, lanes_text_line (request, MAX_WRITE_CHARS));
          else if (g_str_equal (lanes_json_get_string (event, "control", ""), "human"))
            g_ptr_array_add (writes,
                             g_strdup (_ ("Unknown: whatever was sent during a takeover.")));
        }
    }
  return (GStrv) g_ptr_array_free (g_steal_pointer (&writes), FALSE);
}

static gboolean
lane_has_failed (LanesLane *lane)
{
  return lane != NULL && lanes_lane_get_status (lane)->state.phase == LANES_PHASE_FAILED;
}

LANES_SUSPENDS static void
end_without_answer (LanesTask *task, LanesFleet *fleet, const GError *error, GStrv downloads)
{
  g_auto (GStrv) writes =
      list_writes (lanes_fleet_get_history (fleet), lanes_task_get_status (task));
  LanesLane *lane = lanes_task_get_lane (task);

  if (error != NULL)
    lanes_task_end (task, states[lanes_error_classify (error)], error->message, writes, downloads);
  else if (writes[0] != NULL)
    lanes_task_end (
        task, LANES_TASK_UNCERTAIN,
        _ ("Interrupted after it had sent a write, so it may or may not have taken effect."),
        writes, downloads);
  else if (lane_has_failed (lane))
    lanes_task_end (task, LANES_TASK_FAILED, lanes_lane_get_status (lane)->reason, NULL, downloads);
  else
    lanes_task_end (task, LANES_TASK_STOPPED, NULL, NULL, downloads);
}

void
lanes_attempt_give_up (LanesTask *task, LanesFleet *fleet, const GError *error)
{
  end_without_answer (task, fleet, error, NULL);
}

/* From here on the next daemon does not take the task up. */
LANES_SUSPENDS static void
untie (LanesTask *task, LanesLane *lane)
{
  lanes_lane_get_ties (lane)->keeper =
      lanes_task_get_plan (task)->keep ? LANES_KEEPER_PERSON : LANES_KEEPER_DAEMON;
  lanes_lane_commit (lane);
}

gboolean
lanes_attempt_check_trail (LanesTask *task, const char *run_id, GError **error)
{
  g_autoptr (LanesTrail) trail = lanes_trail_new (run_id, lanes_task_get_number (task));

  return lanes_task_has_ended (task) || lanes_trail_check_version (trail, error);
}

void
lanes_attempt_recover (LanesTask *task, LanesFleet *fleet, const char *run_id)
{
  g_autoptr (LanesTrail) trail = lanes_trail_new (run_id, lanes_task_get_number (task));
  LanesLane *lane = lanes_task_get_lane (task);

  if (lane != NULL && !lanes_lane_is_over (lane) &&
      lanes_lane_get_ties (lane)->keeper == LANES_KEEPER_TASK &&
      lanes_lane_get_status (lane)->parking != LANES_PARKING_FILES &&
      lanes_trail_pick_up (trail, lanes_lane_get_id (lane)))
    {
      g_auto (GStrv) earlier_writes = g_strdupv (lanes_task_get_status (task)->writes);

      lanes_task_set_trail (task, g_steal_pointer (&trail));
      lanes_task_end (task, LANES_TASK_STOPPED, NULL, earlier_writes, NULL);
      return;
    }

  /* No write may leave after the list of them is made. */
  if (lane != NULL)
    untie (task, lane);
  if (lane != NULL && !lanes_task_get_plan (task)->keep)
    lanes_fleet_remove (fleet, lane, NULL);
  lanes_trail_erase (trail);
  lanes_attempt_give_up (task, fleet, NULL);
}

/* Puts the task's start on disk. */
LANES_SUSPENDS static gboolean
record_start (LanesTask *task, LanesAgent *agent, const char *run_id, GError **error)
{
  LanesLane *lane = lanes_task_get_lane (task);
  g_autoptr (JsonObject) record = lanes_task_dup_record (task);

  if (!lanes_ledger_append (run_id, record, error))
    return FALSE;
  if (!lanes_agent_can_resume (agent))
    {
      untie (task, lane);
      return TRUE;
    }

  if (lanes_task_get_trail (task) == NULL)
    lanes_task_set_trail (task, lanes_trail_new (run_id, lanes_task_get_number (task)));
  if (!lanes_trail_begin (lanes_task_get_trail (task), lanes_lane_get_id (lane), error))
    return FALSE;
  lanes_lane_get_ties (lane)->keeper = LANES_KEEPER_TASK;
  lanes_lane_commit (lane);
  return TRUE;
}

LANES_SUSPENDS static char *
work (LanesTask *task, LanesAgent *agent, const char *run_id, GError **error)
{
  g_autoptr (GCancellable) turn = lanes_lane_wait_for_turn (
      lanes_task_get_lane (task), lanes_task_get_cancellable (task), error);

  if (turn == NULL)
    return NULL;
  lanes_task_begin (task);
  if (run_id != NULL && !record_start (task, agent, run_id, error))
    return NULL;
  return lanes_agent_work (agent, task, error);
}

/* A task that hit a limit is cancelled already, and gets a little time of its own. */
LANES_SUSPENDS static GStrv
save_downloads (LanesTask *task, GError **error)
{
  GCancellable *stop = lanes_task_get_cancellable (task);
  g_autoptr (GCancellable) deadline = g_cancellable_is_cancelled (stop)
                                          ? lanes_deadline_new (NULL, LAST_DOWNLOADS_MS)
                                          : lanes_deadline_new (stop, DOWNLOADS_MS);
  LanesLane *lane = lanes_task_get_lane (task);
  g_autoptr (GError) cause = NULL;
  GStrv saved = lanes_save_downloads (lane, lanes_task_get_plan (task)->out, deadline, &cause);

  /* A lane without the guest has none to give. */
  if (saved == NULL && !g_error_matches (cause, LANES_ERROR, LANES_ERROR_UNAVAILABLE))
    g_propagate_prefixed_error (error, g_steal_pointer (&cause), _ ("The downloads of %s: "),
                                lanes_lane_get_name (lane));
  return saved;
}

void
lanes_attempt_run (LanesTask *task,
                   LanesAgent *agent,
                   LanesFleet *fleet,
                   const char *run_id,
                   GError **problem)
{
  const LanesRunPlan *plan = lanes_task_get_plan (task);
  LanesLane *lane = lanes_task_get_lane (task);
  g_autoptr (GError) failure = NULL;
  g_autofree char *answer = work (task, agent, run_id, &failure);
  g_auto (GStrv) downloads = NULL;

  /* The lane is not taken from under a person who is using it. */
  if (lanes_lane_get_status (lane)->awaits_hand_back)
    {
      GCancellable *turn = lanes_lane_wait_for_turn (lane, lanes_task_get_cancellable (task), NULL);

      g_clear_object (&turn);
    }

  /* However the agent put it, it was stopped, and only a limit makes that a failure. */
  if (answer == NULL &&
      (g_cancellable_is_cancelled (lanes_task_get_cancellable (task)) || lanes_lane_is_over (lane)))
    {
      g_clear_error (&failure);
      lanes_task_hit_limit (task, &failure);
    }

  if (plan->out != NULL && (answer != NULL || failure != NULL))
    downloads = save_downloads (task, problem);

  if (run_id != NULL)
    untie (task, lane);
  if (lanes_task_get_trail (task) != NULL)
    lanes_trail_erase (lanes_task_get_trail (task));
  lanes_task_set_trail (task, NULL);

  /* No write may leave after the list of them is made. */
  if (!plan->keep)
    lanes_gate_close (lanes_lane_get_gate (lane));

  if (answer != NULL)
    lanes_task_end (task, LANES_TASK_DONE, answer, NULL, downloads);
  else
    end_without_answer (task, fleet, failure, downloads);
}
