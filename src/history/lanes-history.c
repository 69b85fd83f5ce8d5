#include "config.h"

#include "lanes-history.h"

#include "lanes-condition.h"
#include "lanes-event-store.h"
#include "lanes-text.h"

#define MAX_SUMMARY 500

/* The events that gather while one commit runs share the next. */
typedef struct
{
  LanesHistory *history;
  GPtrArray *events;
  gboolean finished;
  GError *error;
  LanesCondition changed;
} Batch;

struct _LanesHistory
{
  GObject parent_instance;
  LanesEventStore *store;
  LanesLock store_lock;
  Batch *gathering;
};

struct _LanesJournal
{
  GObject parent_instance;
  LanesHistory *history;
  char *lane_id;
  char *lane_name;
};

G_DEFINE_FINAL_TYPE (LanesHistory, lanes_history, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE (LanesJournal, lanes_journal, G_TYPE_OBJECT)

static guint recorded_signal;

static void
event_free (LanesEvent *event)
{
  g_free (event->lane_id);
  g_free (event->lane_name);
  g_free (event->summary);
  g_free (event->details);
  g_free (event);
}

static void
batch_clear (Batch *batch)
{
  g_object_unref (batch->history);
  g_ptr_array_unref (batch->events);
  g_clear_error (&batch->error);
}

static void
batch_release (Batch *batch)
{
  g_rc_box_release_full (batch, (GDestroyNotify) batch_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Batch, batch_release)

static gboolean
append_in_thread (gpointer data, GError **error)
{
  Batch *batch = data;

  return lanes_event_store_append (batch->history->store, batch->events, error);
}

static void
announce (Batch *batch)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < batch->events->len; i++)
    {
      LanesEvent *event = batch->events->pdata[i];

      if (g_hash_table_add (seen, event->lane_name))
        g_signal_emit (batch->history, recorded_signal, 0, event->lane_name);
    }
}

static LANES_SUSPENDS void
commit (gpointer data)
{
  Batch *batch = data;
  LanesLock *lock = lanes_lock_acquire (&batch->history->store_lock, NULL, NULL);

  batch->history->gathering = NULL;
  if (lanes_await_thread (append_in_thread, batch, &batch->error))
    announce (batch);
  else
    g_message ("%s", batch->error->message);

  batch->finished = TRUE;
  lanes_condition_broadcast (&batch->changed);
  lanes_lock_release (lock);
}

static Batch *
gather (LanesHistory *self)
{
  if (self->gathering == NULL)
    {
      self->gathering = g_rc_box_new0 (Batch);
      self->gathering->history = g_object_ref (self);
      self->gathering->events = g_ptr_array_new_with_free_func ((GDestroyNotify) event_free);
      lanes_fiber_spawn (commit, self->gathering, (GDestroyNotify) batch_release);
    }
  return self->gathering;
}

static LANES_SUSPENDS gboolean
wait_for_commit (LanesHistory *self, GError **error)
{
  g_autoptr (Batch) batch = g_rc_box_acquire (gather (self));

  while (!batch->finished)
    lanes_condition_wait (&batch->changed, NULL, NULL);
  if (batch->error != NULL)
    g_propagate_error (error, g_error_copy (batch->error));
  return batch->error == NULL;
}

static void
lanes_history_finalize (GObject *object)
{
  g_clear_pointer (&LANES_HISTORY (object)->store, lanes_event_store_free);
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

  opening->history->store = lanes_event_store_open (opening->path, error);
  return opening->history->store != NULL;
}

LanesHistory *
lanes_history_open (const char *path, GError **error)
{
  g_autoptr (LanesHistory) self = g_object_new (LANES_TYPE_HISTORY, NULL);
  Opening opening = { self, path };

  return lanes_await_thread (open_in_thread, &opening, error) ? g_steal_pointer (&self) : NULL;
}

void
lanes_history_flush (LanesHistory *self)
{
  if (self->gathering != NULL)
    wait_for_commit (self, NULL);
  else
    lanes_lock_release (lanes_lock_acquire (&self->store_lock, NULL, NULL));
}

typedef struct
{
  LanesEventStore *store;
  const char *lane_name;
  gint64 after;
  guint limit;
  GStrv events;
} Reading;

static gboolean
read_in_thread (gpointer data, GError **error)
{
  Reading *reading = data;

  reading->events = lanes_event_store_read (reading->store, reading->lane_name, reading->after,
                                            reading->limit, error);
  return reading->events != NULL;
}

GStrv
lanes_history_read (LanesHistory *self,
                    const char *lane_name,
                    gint64 after,
                    guint limit,
                    GError **error)
{
  Reading reading = { self->store, lane_name, after, limit };
  LanesLock *lock;

  lanes_history_flush (self);
  lock = lanes_lock_acquire (&self->store_lock, NULL, NULL);
  lanes_await_thread (read_in_thread, &reading, error);
  lanes_lock_release (lock);
  return reading.events;
}

static void
lanes_journal_finalize (GObject *object)
{
  LanesJournal *self = LANES_JOURNAL (object);

  g_object_unref (self->history);
  g_free (self->lane_id);
  g_free (self->lane_name);
  G_OBJECT_CLASS (lanes_journal_parent_class)->finalize (object);
}

static void
lanes_journal_class_init (LanesJournalClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_journal_finalize;
}

static void
lanes_journal_init (LanesJournal *self)
{
}

LanesJournal *
lanes_journal_new (LanesHistory *history, const char *lane_id, const char *lane_name)
{
  LanesJournal *self = g_object_new (LANES_TYPE_JOURNAL, NULL);

  self->history = g_object_ref (history);
  self->lane_id = g_strdup (lane_id);
  self->lane_name = g_strdup (lane_name);
  return self;
}

const char *
lanes_journal_get_lane_name (LanesJournal *self)
{
  return self->lane_name;
}

void
lanes_journal_note (LanesJournal *self,
                    LanesEventType type,
                    const char *summary,
                    JsonObject *details)
{
  LanesEvent *event = g_new (LanesEvent, 1);

  *event = (LanesEvent){
    .time = g_get_real_time (),
    .lane_id = g_strdup (self->lane_id),
    .lane_name = g_strdup (self->lane_name),
    .type = type,
    .summary = lanes_text_line (summary, MAX_SUMMARY),
    .details = details != NULL ? lanes_json_print_object (details) : g_strdup ("{}"),
  };
  g_ptr_array_add (gather (self->history)->events, event);
}

gboolean
lanes_journal_write (LanesJournal *self,
                     LanesEventType type,
                     const char *summary,
                     JsonObject *details,
                     GError **error)
{
  lanes_journal_note (self, type, summary, details);
  return wait_for_commit (self->history, error);
}
