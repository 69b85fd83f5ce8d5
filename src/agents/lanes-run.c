#include "config.h"

#include "lanes-run-private.h"

#include "lanes-attempt.h"
#include "lanes-error.h"
#include "lanes-gate-store.h"
#include "lanes-ledger.h"
#include "lanes-results.h"
#include "lanes-source.h"

#include <glib/gi18n.h>

/* The tasks behind these wait without a lane, so that a long file does not flood the window. */
#define MAX_QUEUED_LANES 20

/* The results are written whole, so a long run writes them only about this often. */
#define MAX_WRITES_OF_RESULTS 1000

G_DEFINE_FINAL_TYPE (LanesRun, lanes_run, G_TYPE_OBJECT)

enum
{
  CHANGED,
  TASK_CHANGED,
  CLOSED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
lanes_run_finalize (GObject *object)
{
  LanesRun *self = LANES_RUN (object);

  g_hash_table_unref (self->agents);
  g_hash_table_unref (self->sources);
  g_hash_table_unref (self->busy);
  g_hash_table_unref (self->settled);
  g_object_unref (self->grants);
  g_ptr_array_unref (self->tasks);
  lanes_run_plan_free (self->plan);
  g_object_unref (self->fleet);
  g_strfreev (self->environment);
  g_free (self->id);
  g_free (self->status.problem);
  G_OBJECT_CLASS (lanes_run_parent_class)->finalize (object);
}

static void
lanes_run_class_init (LanesRunClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_run_finalize;
  signals[CHANGED] = g_signal_new ("changed", LANES_TYPE_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[CLOSED] = g_signal_new ("closed", LANES_TYPE_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);
  signals[TASK_CHANGED] = g_signal_new ("task-changed", LANES_TYPE_RUN, G_SIGNAL_RUN_LAST, 0, NULL,
                                        NULL, NULL, G_TYPE_NONE, 1, LANES_TYPE_TASK);
}

static void
lanes_run_init (LanesRun *self)
{
  self->status.created = g_get_real_time ();
  self->tasks = g_ptr_array_new_with_free_func (g_object_unref);
  self->agents = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_object_unref);
  self->sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->grants = lanes_grants_new ();
  self->settled = g_hash_table_new (NULL, NULL);
  self->busy = g_hash_table_new (NULL, NULL);
}

static void
update_status (LanesRun *self)
{
  self->status.active = self->holds > 0 || g_hash_table_size (self->busy) > 0;
  if (!self->status.active)
    g_hash_table_remove_all (self->sources);
  self->status.ended = self->status.done = 0;
  for (guint i = 0; i < self->tasks->len; i++)
    {
      self->status.ended += lanes_task_has_ended (self->tasks->pdata[i]);
      self->status.done += lanes_task_get_status (self->tasks->pdata[i])->state == LANES_TASK_DONE;
    }
  lanes_condition_broadcast (&self->changed);
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
hold (LanesRun *self)
{
  self->holds++;
  update_status (self);
}

static void
release (LanesRun *self)
{
  self->holds--;
  update_status (self);
}

static void
on_task_changed (LanesRun *self, LanesTask *task)
{
  lanes_condition_broadcast (&self->changed);
  g_signal_emit (self, signals[TASK_CHANGED], 0, task);
}

static char *
name_lane (LanesRun *self, guint index)
{
  g_autoptr (LanesOptions) options =
      lanes_run_plan_dup_options (self->plan, self->plan->tasks->pdata[index], NULL);

  return options != NULL && options->name != NULL
             ? g_strdup (options->name)
             : g_strdup_printf ("task-%u-%s", index + 1, self->id);
}

static LanesRun *
create (LanesFleet *fleet, const char *id, LanesRunPlan *plan, LanesRunKind kind)
{
  LanesRun *self = g_object_new (LANES_TYPE_RUN, NULL);

  self->fleet = g_object_ref (fleet);
  self->id = g_strdup (id);
  self->plan = plan;
  self->kind = kind;
  for (guint i = 0; i < plan->tasks->len; i++)
    {
      g_autofree char *name = name_lane (self, i);
      LanesTask *task = lanes_task_new (plan, i, name);

      g_signal_connect_object (task, "changed", G_CALLBACK (on_task_changed), self,
                               G_CONNECT_SWAPPED);
      g_ptr_array_add (self->tasks, task);
    }
  return self;
}

LanesRun *
lanes_run_new (LanesFleet *fleet, LanesRunPlan *plan, LanesRunKind kind)
{
  g_autofree char *id = lanes_ledger_choose_id ();

  return create (fleet, id, plan, kind);
}

LANES_SUSPENDS static void
recover_task (LanesRun *self, LanesTask *task)
{
  const LanesTaskStatus *status = lanes_task_get_status (task);
  LanesLane *kept = lanes_fleet_find (self->fleet, status->lane_name, NULL);

  if (kept != NULL && g_strcmp0 (lanes_lane_get_id (kept), status->lane_id) == 0)
    lanes_task_set_old_lane (task, kept);

  /* It was at work when the daemon died. */
  if (!lanes_task_has_ended (task))
    lanes_attempt_recover (task, self->fleet, self->id);
  else if (status->answer != NULL)
    g_hash_table_add (self->settled, task);
}

LanesRun *
lanes_run_load (LanesFleet *fleet, const char *id, const char *out, GError **error)
{
  g_autoptr (GPtrArray) records = NULL;
  LanesRunPlan *plan = lanes_ledger_read (id, &records, error);
  g_autoptr (LanesRun) self = NULL;

  if (plan == NULL)
    return NULL;

  self = create (fleet, id, plan, LANES_RUN_STORED);
  if (out != NULL)
    {
      g_free (plan->out);
      plan->out = g_strdup (out);
    }

  for (guint i = 0; i < records->len; i++)
    {
      gint64 number = lanes_json_get_int (records->pdata[i], "number", 0);

      if (number >= 1 && number <= self->tasks->len)
        lanes_task_restore (self->tasks->pdata[number - 1], records->pdata[i]);
    }

  for (guint i = 0; i < self->tasks->len; i++)
    if (!lanes_attempt_check_trail (self->tasks->pdata[i], id, error))
      return NULL;
  for (guint i = 0; i < self->tasks->len; i++)
    recover_task (self, self->tasks->pdata[i]);
  update_status (self);
  return g_steal_pointer (&self);
}

const char *
lanes_run_get_id (LanesRun *self)
{
  return self->id;
}

const LanesRunPlan *
lanes_run_get_plan (LanesRun *self)
{
  return self->plan;
}

LanesRunKind
lanes_run_get_kind (LanesRun *self)
{
  return self->kind;
}

const LanesRunStatus *
lanes_run_get_status (LanesRun *self)
{
  return &self->status;
}

GPtrArray *
lanes_run_get_tasks (LanesRun *self)
{
  return self->tasks;
}

LanesTask *
lanes_run_find_task (LanesRun *self, const char *lane_name)
{
  for (guint i = 0; i < self->tasks->len; i++)
    if (g_str_equal (lanes_task_get_status (self->tasks->pdata[i])->lane_name, lane_name))
      return self->tasks->pdata[i];
  return NULL;
}

/* Results */

LANES_SUSPENDS static GPtrArray *
collect_rows (LanesRun *self)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_result_row_unref);

  for (guint i = 0; i < self->tasks->len; i++)
    {
      lanes_fiber_take_turns ();
      g_ptr_array_add (rows, lanes_result_row_ref (lanes_task_get_row (self->tasks->pdata[i])));
    }
  return rows;
}

char *
lanes_run_format_results (LanesRun *self)
{
  g_autoptr (GPtrArray) rows = collect_rows (self);

  return lanes_results_format_csv (self->plan, rows);
}

typedef struct
{
  const LanesRunPlan *plan;
  GPtrArray *rows;
} Results;

static gboolean
write_results (gpointer data, GError **error)
{
  Results *results = data;

  return lanes_results_save (results->plan, results->rows, error);
}

static void
note_problem (LanesRun *self, const GError *error)
{
  if (error != NULL && self->status.problem == NULL)
    self->status.problem = g_strdup (error->message);
}

/* The tasks that are left to end the run write theirs at once. */
static gboolean
are_results_due (LanesRun *self)
{
  self->unwritten_results++;
  return self->waiting.length == 0 ||
         self->unwritten_results >= self->tasks->len / MAX_WRITES_OF_RESULTS;
}

/* Records @task, if it is not NULL, and brings the results up to date. */
LANES_SUSPENDS static void
save (LanesRun *self, LanesTask *task)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->saving, NULL, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) record = task != NULL ? lanes_task_dup_record (task) : NULL;

  if (record != NULL && self->kind == LANES_RUN_STORED)
    lanes_ledger_append (self->id, record, &error);
  if (self->plan->out != NULL && (task == NULL || are_results_due (self)))
    {
      g_autoptr (GPtrArray) rows = collect_rows (self);

      self->unwritten_results = 0;
      lanes_await_thread (write_results, &(Results){ self->plan, rows },
                          error == NULL ? &error : NULL);
    }
  note_problem (self, error);
}

/* Working */

LANES_SUSPENDS static void
remove_lane (LanesRun *self, LanesTask *task)
{
  if (lanes_task_get_lane (task) != NULL)
    lanes_fleet_remove (self->fleet, lanes_task_get_lane (task), NULL);
  lanes_task_set_old_lane (task, NULL);
}

/* The task has ended. Its outcome is saved before its lane goes. */
LANES_SUSPENDS static void
wind_up (LanesRun *self, LanesTask *task)
{
  LanesLane *lane = lanes_task_get_lane (task);

  save (self, task);
  if (lane != NULL)
    lanes_lane_set_label (lane, LANES_LABEL_RESULT, lanes_task_get_status (task)->answer);
  if (lane != NULL && self->kind == LANES_RUN_SHOWCASE)
    lanes_lane_end (lane);
  else if (!self->plan->keep || self->status.stopping)
    remove_lane (self, task);

  g_hash_table_remove (self->busy, task);
  update_status (self);
}

typedef struct
{
  LanesRun *run;
  LanesTask *task;
  LanesAgent *agent;
} Job;

LANES_SUSPENDS static void
do_task (gpointer data)
{
  Job *job = data;
  g_autoptr (LanesRun) self = job->run;
  g_autoptr (LanesAgent) agent = job->agent;
  g_autoptr (GError) error = NULL;

  lanes_attempt_run (job->task, agent, self->fleet,
                     self->kind == LANES_RUN_STORED ? self->id : NULL, &error);
  note_problem (self, error);
  wind_up (self, job->task);
}

/* So that the tasks share a save, and go on if the lane is removed. */
static gboolean
pin_source (LanesRun *self, LanesOptions *options, GError **error)
{
  LanesSource *source = g_hash_table_lookup (self->sources, options->from);

  if (source == NULL)
    {
      source = lanes_source_open (self->fleet, options->from, LANES_SOURCE_LATEST, error);
      if (source == NULL)
        return FALSE;
      g_hash_table_insert (self->sources, g_strdup (options->from), source);
    }
  lanes_source_point_options (source, options);
  return TRUE;
}

LANES_SUSPENDS static LanesLane *
make_lane (LanesRun *self, LanesTask *task, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_run_dup_options (self, task, NULL);
  LanesLane *lane = NULL;

  remove_lane (self, task);
  if ((options->from == NULL || pin_source (self, options, error)) &&
      lanes_options_set (options, "name", lanes_task_get_status (task)->lane_name, error))
    lane = lanes_fleet_create (self->fleet, options, lanes_task_get_cancellable (task), error);
  if (lane != NULL)
    *lanes_lane_get_ties (lane) = (LanesTies){ LANES_KEEPER_DAEMON, g_strdup (self->id) };
  return lane;
}

LANES_SUSPENDS static LanesLane *
reclaim_lane (LanesRun *self, LanesTask *task)
{
  LanesLane *lane = g_object_ref (lanes_task_get_lane (task));

  g_strfreev (lanes_gate_recover_secrets (lanes_lane_get_gate (lane), self->environment));
  lanes_lane_set_label (lane, LANES_LABEL_ACTIVITY, NULL);
  return lane;
}

LANES_SUSPENDS static void
give_lane (LanesRun *self, LanesTask *task)
{
  LanesAgent *agent = lanes_run_get_agent (self, task);
  g_autoptr (LanesLane) lane = NULL;
  g_autoptr (GError) error = NULL;
  Job job;

  g_hash_table_add (self->busy, task);
  lane = lanes_task_get_past (task) != NULL ? reclaim_lane (self, task)
                                            : make_lane (self, task, &error);
  if (lane != NULL)
    lanes_task_set_lane (task, lane);
  if (lane == NULL || !lanes_agent_equip (agent, lane, &error))
    {
      lanes_attempt_give_up (task, self->fleet, lanes_error_is_cancelled (error) ? NULL : error);
      wind_up (self, task);
      return;
    }

  lanes_lane_set_label (lane, LANES_LABEL_AGENT, lanes_agent_get_label (agent));
  lanes_lane_get_ties (lane)->run_is_attached = self->is_attached;
  lanes_gate_join_run (lanes_lane_get_gate (lane), self->grants);
  lanes_gate_set_unattended (lanes_lane_get_gate (lane), self->plan->unattended);
  job = (Job){ g_object_ref (self), task, g_object_ref (agent) };
  lanes_fiber_spawn (do_task, g_memdup2 (&job, sizeof job), g_free);
}

static guint
count_queued_lanes (LanesRun *self)
{
  GHashTableIter iter;
  gpointer task;
  guint count = 0;

  for (g_hash_table_iter_init (&iter, self->busy); g_hash_table_iter_next (&iter, &task, NULL);)
    count += lanes_task_get_status (task)->state == LANES_TASK_QUEUED;
  return count;
}

/* Makes lanes one at a time, so that they queue in the order of the tasks. */
LANES_SUSPENDS static void
feed (LanesRun *self)
{
  save (self, NULL);
  while (self->waiting.length > 0)
    {
      if (count_queued_lanes (self) < MAX_QUEUED_LANES)
        give_lane (self, g_queue_pop_head (&self->waiting));
      else
        lanes_condition_wait (&self->changed, NULL, NULL);
    }
  self->feeding = FALSE;
  release (self);
}

static void
enqueue (LanesRun *self, LanesTask *task)
{
  lanes_task_enqueue (task);
  g_queue_push_nth (&self->waiting, task, lanes_task_get_past (task) != NULL ? 0 : -1);
}

static void
start_feeding (LanesRun *self)
{
  if (!self->feeding)
    {
      self->feeding = TRUE;
      hold (self);
      lanes_fiber_spawn_for (self, feed);
    }
}

static gboolean
can_start_by_itself (LanesTask *task)
{
  const LanesTaskStatus *status = lanes_task_get_status (task);

  return lanes_task_get_past (task) != NULL || status->writes == NULL || status->writes[0] == NULL;
}

void
lanes_run_start (LanesRun *self, gboolean redo_uncertain)
{
  for (guint i = 0; i < self->tasks->len; i++)
    if (lanes_task_get_status (self->tasks->pdata[i])->state != LANES_TASK_DONE &&
        (redo_uncertain || can_start_by_itself (self->tasks->pdata[i])))
      enqueue (self, self->tasks->pdata[i]);
  start_feeding (self);
}

void
lanes_run_resume (LanesRun *self)
{
  for (guint i = 0; i < self->tasks->len; i++)
    if (!g_hash_table_contains (self->settled, self->tasks->pdata[i]) &&
        can_start_by_itself (self->tasks->pdata[i]))
      enqueue (self, self->tasks->pdata[i]);
  start_feeding (self);
}

void
lanes_run_mark_attached (LanesRun *self)
{
  self->is_attached = TRUE;
}

gboolean
lanes_run_can_resume (LanesRun *self)
{
  g_autoptr (GList) agents = g_hash_table_get_values (self->agents);

  for (GList *agent = agents; agent != NULL; agent = agent->next)
    if (!lanes_agent_can_resume (agent->data))
      return FALSE;
  return self->kind == LANES_RUN_STORED;
}

void
lanes_run_stop_task (LanesRun *self, LanesTask *task)
{
  hold (self);
  lanes_task_interrupt (task);
  if (g_queue_remove (&self->waiting, task))
    {
      lanes_task_end (task, LANES_TASK_STOPPED, NULL, NULL, NULL);
      save (self, task);
    }
  while (g_hash_table_contains (self->busy, task))
    lanes_condition_wait (&self->changed, NULL, NULL);
  release (self);
}

void
lanes_run_retry_task (LanesRun *self, LanesTask *task)
{
  hold (self);
  lanes_run_stop_task (self, task);
  if (lanes_task_has_ended (task) && !self->status.stopping)
    {
      lanes_task_set_trail (task, NULL);
      enqueue (self, task);
      start_feeding (self);
    }
  release (self);
}

void
lanes_run_stop (LanesRun *self)
{
  LanesTask *task;

  self->status.stopping = TRUE;
  hold (self);
  while ((task = g_queue_pop_head (&self->waiting)) != NULL)
    lanes_task_end (task, LANES_TASK_STOPPED, NULL, NULL, NULL);
  for (guint i = 0; i < self->tasks->len; i++)
    lanes_task_interrupt (self->tasks->pdata[i]);
  if (self->status.ended < self->tasks->len)
    save (self, NULL);
  release (self);

  while (self->status.active)
    lanes_condition_wait (&self->changed, NULL, NULL);
  self->status.stopping = FALSE;
}

void
lanes_run_close (LanesRun *self)
{
  g_autoptr (LanesRun) kept = g_object_ref (self);

  lanes_run_stop (kept);
  for (guint i = 0; self->kind == LANES_RUN_SHOWCASE && i < self->tasks->len; i++)
    remove_lane (self, self->tasks->pdata[i]);
  g_signal_emit (self, signals[CLOSED], 0);
}
