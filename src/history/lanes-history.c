#include "config.h"

#include "lanes-history-private.h"

/* The events that gather while one commit runs share the next. */
struct _LanesBatch
{
  LanesHistory *history;
  GPtrArray *events;
  GArray *amendments;
  guint64 store_bytes;
  gboolean finished;
  GError *error;
  LanesCondition changed;
};

G_DEFINE_FINAL_TYPE (LanesHistory, lanes_history, G_TYPE_OBJECT)

static guint recorded_signal;

static void
amendment_clear (gpointer amendment)
{
  lanes_event_unref (((LanesAmendment *) amendment)->event);
}

GArray *
lanes_amendments_new (void)
{
  GArray *amendments = g_array_new (FALSE, FALSE, sizeof (LanesAmendment));

  g_array_set_clear_func (amendments, amendment_clear);
  return amendments;
}

static void
batch_clear (LanesBatch *batch)
{
  g_object_unref (batch->history);
  g_ptr_array_unref (batch->events);
  g_array_unref (batch->amendments);
  g_clear_error (&batch->error);
}

static void
batch_release (LanesBatch *batch)
{
  g_rc_box_release_full (batch, (GDestroyNotify) batch_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesBatch, batch_release)

static gboolean
append_in_thread (gpointer data, GError **error)
{
  LanesBatch *batch = data;
  gboolean appended =
      lanes_event_store_append (batch->history->store, batch->events, batch->amendments, error);

  batch->store_bytes = lanes_event_store_measure (batch->history->store);
  return appended;
}

static void
announce (LanesBatch *batch)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  guint n_events = batch->events->len;

  for (guint i = 0; i < n_events + batch->amendments->len; i++)
    {
      LanesEvent *event =
          i < n_events ? batch->events->pdata[i]
                       : g_array_index (batch->amendments, LanesAmendment, i - n_events).event;

      if (g_hash_table_add (seen, event->lane_name))
        g_signal_emit (batch->history, recorded_signal, 0, event->lane_name);
    }
}

static LANES_SUSPENDS void
commit (gpointer data)
{
  LanesBatch *batch = data;
  LanesLock *lock = lanes_lock_acquire (&batch->history->store_lock, NULL, NULL);

  batch->history->gathering = NULL;
  if (lanes_await_thread (append_in_thread, batch, &batch->error))
    announce (batch);
  else
    g_message ("%s", batch->error->message);

  batch->history->store_bytes = batch->store_bytes;
  if (batch->events->len > 0)
    lanes_history_plan_upkeep (batch->history);

  batch->finished = TRUE;
  lanes_condition_broadcast (&batch->changed);
  lanes_lock_release (lock);
}

static LanesBatch *
gather (LanesHistory *self)
{
  if (self->gathering == NULL)
    {
      self->gathering = g_rc_box_new0 (LanesBatch);
      self->gathering->history = g_object_ref (self);
      self->gathering->events = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_event_unref);
      self->gathering->amendments = lanes_amendments_new ();
      lanes_fiber_spawn (commit, self->gathering, (GDestroyNotify) batch_release);
    }
  return self->gathering;
}

void
lanes_history_add_event (LanesHistory *self, LanesEvent *event)
{
  g_ptr_array_add (gather (self)->events, event);
}

void
lanes_history_add_amendment (LanesHistory *self, LanesAmendment amendment)
{
  g_array_append_val (gather (self)->amendments, amendment);
}

gboolean
lanes_history_wait_for_commit (LanesHistory *self, GError **error)
{
  g_autoptr (LanesBatch) batch = g_rc_box_acquire (gather (self));

  while (!batch->finished)
    lanes_condition_wait (&batch->changed, NULL, NULL);
  if (batch->error != NULL)
    g_propagate_error (error, g_error_copy (batch->error));
  return batch->error == NULL;
}

static void
lanes_history_finalize (GObject *object)
{
  LanesHistory *self = LANES_HISTORY (object);

  g_clear_pointer (&self->store, lanes_event_store_free);
  g_clear_pointer (&self->frames, lanes_frame_store_free);
  g_array_unref (self->unwritten);
  g_array_unref (self->amendments);
  G_OBJECT_CLASS (lanes_history_parent_class)->finalize (object);
}

static void
lanes_history_class_init (LanesHistoryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_history_finalize;
  recorded_signal = g_signal_new ("recorded", LANES_TYPE_HISTORY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
lanes_history_init (LanesHistory *self)
{
  self->unwritten = lanes_unwritten_frames_new ();
  self->amendments = lanes_amendments_new ();
}

typedef struct
{
  LanesHistory *history;
  const char *path;
} Opening;

static gboolean
open_in_thread (gpointer data, GError **error)
{
  Opening *opening = data;
  LanesHistory *self = opening->history;
  g_autofree char *folder = g_path_get_dirname (opening->path);
  g_autofree char *frames = g_build_filename (folder, "frames", NULL);

  self->frames = lanes_frame_store_new (frames);
  if ((self->store = lanes_event_store_open (opening->path, error)) == NULL)
    return FALSE;
  self->store_bytes = lanes_event_store_measure (self->store);
  return lanes_event_store_get_limit (self->store, &self->size.limit, error);
}

LanesHistory *
lanes_history_open (const char *path, GError **error)
{
  g_autoptr (LanesHistory) self = g_object_new (LANES_TYPE_HISTORY, NULL);
  Opening opening = { self, path };

  return lanes_await_thread (open_in_thread, &opening, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
lanes_history_use_store (LanesHistory *self, LanesThreadFunc func, gpointer data, GError **error)
{
  LanesLock *lock = lanes_lock_acquire (&self->store_lock, NULL, NULL);
  gboolean ok = lanes_await_thread (func, data, error);

  lanes_lock_release (lock);
  return ok;
}

void
lanes_history_flush (LanesHistory *self)
{
  if (self->unwritten->len > 0 || self->amendments->len > 0 || self->frames_lock.held)
    lanes_history_keep_up (self);
  if (self->gathering != NULL)
    lanes_history_wait_for_commit (self, NULL);
  else
    lanes_lock_release (lanes_lock_acquire (&self->store_lock, NULL, NULL));
}

typedef struct
{
  LanesEventStore *store;
  const char *lane;
  gint64 number;
  guint limit;
  LanesNumbering numbering;
  GStrv objects;
} Reading;

static gboolean
read_events (gpointer data, GError **error)
{
  Reading *job = data;

  job->objects = lanes_event_store_read (job->store, job->lane, job->number, job->limit, error);
  return job->objects != NULL;
}

static gboolean
read_outline (gpointer data, GError **error)
{
  Reading *job = data;

  job->objects = lanes_event_store_read_outline (job->store, job->lane, job->numbering, job->number,
                                                 job->limit, error);
  return job->objects != NULL;
}

static gboolean
read_lanes (gpointer data, GError **error)
{
  Reading *job = data;

  job->objects = lanes_event_store_list_lanes (job->store, job->lane, job->limit, error);
  return job->objects != NULL;
}

static LANES_SUSPENDS GStrv
read_all_written (LanesHistory *self, LanesThreadFunc func, Reading job, GError **error)
{
  lanes_history_flush (self);
  lanes_history_use_store (self, func, &job, error);
  return job.objects;
}

GStrv
lanes_history_read (LanesHistory *self,
                    const char *lane_name,
                    gint64 after,
                    guint limit,
                    GError **error)
{
  return read_all_written (self, read_events, (Reading){ self->store, lane_name, after, limit },
                           error);
}

GStrv
lanes_history_read_outline (LanesHistory *self,
                            const char *lane_id,
                            LanesNumbering numbering,
                            gint64 first,
                            guint limit,
                            GError **error)
{
  return read_all_written (self, read_outline,
                           (Reading){ self->store, lane_id, first, limit, numbering }, error);
}

GStrv
lanes_history_list_lanes (LanesHistory *self, const char *lane_name, guint limit, GError **error)
{
  return read_all_written (self, read_lanes, (Reading){ self->store, lane_name, 0, limit }, error);
}
