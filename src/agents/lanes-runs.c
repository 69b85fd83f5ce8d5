#include "config.h"

#include "lanes-runs.h"

#include "lanes-error.h"
#include "lanes-ledger.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

#define MAX_MESSAGE_BYTES 16000
#define MAX_NAME_CHARS 60

struct _LanesRuns
{
  GObject parent_instance;
  LanesFleet *fleet;
  LanesPortOpener opener;
  GPtrArray *runs;
  LanesLock reviving; /* so that two callers never both take up one stored run */
};

static void list_model_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesRuns,
                               lanes_runs,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static GType
get_item_type (GListModel *model)
{
  return LANES_TYPE_RUN;
}

static guint
get_n_items (GListModel *model)
{
  return LANES_RUNS (model)->runs->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GPtrArray *runs = LANES_RUNS (model)->runs;

  return position < runs->len ? g_object_ref (runs->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static void
lanes_runs_finalize (GObject *object)
{
  LanesRuns *self = LANES_RUNS (object);

  g_ptr_array_unref (self->runs);
  g_object_unref (self->fleet);
  G_OBJECT_CLASS (lanes_runs_parent_class)->finalize (object);
}

static void
lanes_runs_class_init (LanesRunsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_runs_finalize;
}

static void
lanes_runs_init (LanesRuns *self)
{
  self->runs = g_ptr_array_new_with_free_func (g_object_unref);
}

LanesRuns *
lanes_runs_new (LanesFleet *fleet, const LanesPortOpener *opener)
{
  LanesRuns *self = g_object_new (LANES_TYPE_RUNS, NULL);

  self->fleet = g_object_ref (fleet);
  self->opener = *opener;
  return self;
}

LanesFleet *
lanes_runs_get_fleet (LanesRuns *self)
{
  return self->fleet;
}

static void
on_run_closed (LanesRuns *self, LanesRun *run)
{
  guint position;

  if (g_ptr_array_find (self->runs, run, &position))
    {
      g_ptr_array_remove_index (self->runs, position);
      g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
    }
}

LANES_SUSPENDS static gboolean
take_up (LanesRuns *self, LanesRun *run, GStrv environment, GError **error)
{
  if (!lanes_run_prepare (run, environment, &self->opener, error))
    return FALSE;
  if (!g_ptr_array_find (self->runs, run, NULL))
    {
      g_ptr_array_add (self->runs, g_object_ref (run));
      g_signal_connect_object (run, "closed", G_CALLBACK (on_run_closed), self, G_CONNECT_SWAPPED);
      g_list_model_items_changed (G_LIST_MODEL (self), self->runs->len - 1, 0, 1);
    }
  return TRUE;
}

LanesRun *
lanes_runs_start (LanesRuns *self,
                  LanesRunPlan *plan,
                  LanesRunKind kind,
                  GStrv environment,
                  GError **error)
{
  g_autoptr (LanesRun) run = lanes_run_new (self->fleet, plan, kind);

  if (!take_up (self, run, environment, error))
    return NULL;
  lanes_run_start (run, FALSE);
  return g_steal_pointer (&run);
}

void
lanes_runs_close (LanesRuns *self)
{
  while (self->runs->len > 0)
    lanes_run_close (self->runs->pdata[self->runs->len - 1]);
}

static LanesRun *
find_run (LanesRuns *self, const char *id)
{
  for (guint i = 0; i < self->runs->len; i++)
    if (g_str_equal (lanes_run_get_id (self->runs->pdata[i]), id))
      return self->runs->pdata[i];
  return NULL;
}

void
lanes_runs_leave (LanesRuns *self)
{
  for (guint i = self->runs->len; i-- > 0;)
    if (i < self->runs->len && !lanes_run_can_resume (self->runs->pdata[i]))
      lanes_run_close (self->runs->pdata[i]);
}

LANES_SUSPENDS static void
resume_run (LanesRuns *self, const char *id)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesRun) run = lanes_run_load (self->fleet, id, NULL, &error);

  if (run != NULL && take_up (self, run, (char *[]){ NULL }, &error))
    lanes_run_resume (run);
  else
    g_message ("The run %s does not resume by itself: %s", id, error->message);
}

void
lanes_runs_recover (LanesRuns *self)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->reviving, NULL, NULL);
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GListModel *lanes = lanes_fleet_get_lanes (self->fleet);
  GHashTableIter iter;
  gpointer id;

  for (guint i = 0; i < g_list_model_get_n_items (lanes); i++)
    {
      g_autoptr (LanesLane) lane = g_list_model_get_item (lanes, i);
      const LanesTies *ties = lanes_lane_get_ties (lane);
      g_autofree char *reason = NULL;

      if (ties->keeper != LANES_KEEPER_TASK || ties->run == NULL)
        continue;
      reason = g_strdup_printf (
          _ ("Its agent stopped with the daemon. “lanes run --continue %s” goes on."), ties->run);
      lanes_lane_set_label (lane, LANES_LABEL_ACTIVITY, reason);
      if (!ties->run_is_attached)
        g_hash_table_add (ids, g_strdup (ties->run));
    }
  for (g_hash_table_iter_init (&iter, ids); g_hash_table_iter_next (&iter, &id, NULL);)
    resume_run (self, id);
}

LanesRun *
lanes_runs_continue (LanesRuns *self,
                     const char *id,
                     const char *out,
                     gboolean redo_uncertain,
                     GStrv environment,
                     GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->reviving, NULL, NULL);
  LanesRun *listed = find_run (self, id);
  g_autoptr (LanesRun) run = NULL;

  if (listed != NULL && lanes_run_get_status (listed)->active &&
      !lanes_run_get_status (listed)->stopping)
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("The run “%s” is still at work. Wait for it to end, or stop it."), id);
      return NULL;
    }
  if (listed != NULL)
    lanes_run_close (listed);

  run = lanes_run_load (self->fleet, id, out, error);
  if (run == NULL || !take_up (self, run, environment, error))
    return NULL;
  lanes_run_start (run, redo_uncertain);
  return g_steal_pointer (&run);
}

LanesRun *
lanes_runs_find_lane (LanesRuns *self, const char *lane_name, LanesTask **task)
{
  LanesRun *found = NULL;

  *task = NULL;
  for (guint i = 0; i < self->runs->len; i++)
    {
      LanesTask *candidate = lanes_run_find_task (self->runs->pdata[i], lane_name);

      if (candidate != NULL && (*task == NULL || lanes_task_has_ended (*task)))
        {
          found = self->runs->pdata[i];
          *task = candidate;
        }
    }
  return found;
}

gboolean
lanes_runs_say (LanesRuns *self, const char *lane_name, const char *text, GError **error)
{
  LanesLane *lane = lanes_fleet_find (self->fleet, lane_name, error);
  g_autofree char *words = g_strstrip (lanes_text_block (text, MAX_MESSAGE_BYTES));
  g_autofree char *quoted = g_strdup_printf (_ ("The person says: %s"), words);
  g_autoptr (JsonObject) details = json_object_new ();
  LanesHearing hearing = LANES_HEARS_IN_RESULTS;
  LanesTask *task;
  LanesRun *run = lanes_runs_find_lane (self, lane_name, &task);

  if (lane == NULL)
    return FALSE;
  if (run != NULL && !lanes_task_has_ended (task))
    hearing = lanes_agent_get_hearing (lanes_run_get_agent (run, task));

  if (*words == '\0' || strlen (text) > MAX_MESSAGE_BYTES)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("A message must have from 1 to %d bytes."),
                       MAX_MESSAGE_BYTES);
  if (lanes_lane_is_over (lane))
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane has ended."));
  if (hearing == LANES_HEARS_NOTHING)
    return lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("This lane’s agent reads no messages. You can stop it, or take the lane over."));

  lanes_json_set_text (details, "from", "person");
  lanes_journal_note (lanes_lane_get_journal (lane), LANES_EVENT_MESSAGE, words, details);
  if (hearing == LANES_HEARS_AS_USER)
    lanes_task_post_message (task, words);
  else
    lanes_lane_tell_agent (lane, quoted);
  return TRUE;
}

gboolean
lanes_runs_stop_task (LanesRuns *self, const char *lane_name, GError **error)
{
  g_autoptr (LanesRun) run = NULL;
  LanesTask *task;

  g_set_object (&run, lanes_runs_find_lane (self, lane_name, &task));
  if (run == NULL)
    return lanes_fleet_find (self->fleet, lane_name, error) != NULL &&
           lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("No run has an agent in this lane. Use “lanes pause” or “lanes rm”."));
  lanes_run_stop_task (run, task);
  return TRUE;
}

gboolean
lanes_runs_retry_task (LanesRuns *self, const char *lane_name, GStrv environment, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->reviving, NULL, NULL);
  g_autofree char *shown = lanes_text_line (lane_name, MAX_NAME_CHARS);
  g_autoptr (LanesRun) run = NULL;
  g_autofree char *id = NULL;
  LanesTask *task;

  g_set_object (&run, lanes_runs_find_lane (self, lane_name, &task));
  if (run == NULL && (id = lanes_ledger_find_lane (lane_name)) != NULL)
    {
      if ((run = lanes_run_load (self->fleet, id, NULL, error)) == NULL)
        return FALSE;
      task = lanes_run_find_task (run, lane_name);
    }
  if (task == NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("No run has had a lane called “%s”. The names are in a run’s results."),
                       shown);

  if (!lanes_run_get_status (run)->active && !take_up (self, run, environment, error))
    return FALSE;
  lanes_run_retry_task (run, task);
  return TRUE;
}
