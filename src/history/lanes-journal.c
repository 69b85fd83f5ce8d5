#include "config.h"

#include "lanes-history-private.h"

#include "lanes-text.h"

#define MAX_SUMMARY 500

struct _LanesJournal
{
  GObject parent_instance;
  LanesHistory *history;
  char *lane_id;
  char *lane_name;

  gint64 frame; /* the screen as it was last seen, or 0 */
  GBytes *picture;
};

G_DEFINE_FINAL_TYPE (LanesJournal, lanes_journal, G_TYPE_OBJECT)

static guint noted_signal;

static void
event_clear (gpointer data)
{
  LanesEvent *event = data;

  g_free (event->lane_id);
  g_free (event->lane_name);
  g_free (event->summary);
  g_free (event->details);
}

LanesEvent *
lanes_event_ref (LanesEvent *self)
{
  return g_rc_box_acquire (self);
}

void
lanes_event_unref (LanesEvent *self)
{
  g_rc_box_release_full (self, event_clear);
}

LanesEventType
lanes_event_get_event_type (LanesEvent *self)
{
  return self->type;
}

static void
lanes_journal_finalize (GObject *object)
{
  LanesJournal *self = LANES_JOURNAL (object);

  g_object_unref (self->history);
  g_free (self->lane_id);
  g_free (self->lane_name);
  g_bytes_unref (self->picture);
  G_OBJECT_CLASS (lanes_journal_parent_class)->finalize (object);
}

static void
lanes_journal_class_init (LanesJournalClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_journal_finalize;
  noted_signal = g_signal_new ("noted", LANES_TYPE_JOURNAL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_POINTER);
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

static LanesEvent *
add (LanesJournal *self, LanesEventType type, const char *summary, JsonObject *details)
{
  LanesEvent *event = g_rc_box_new (LanesEvent);

  *event = (LanesEvent){
    .time = g_get_real_time (),
    .lane_id = g_strdup (self->lane_id),
    .lane_name = g_strdup (self->lane_name),
    .type = type,
    .summary = lanes_text_line (summary, MAX_SUMMARY),
    .details = details != NULL ? lanes_json_print_object (details) : g_strdup ("{}"),
    .frame = self->frame,
    .has_mark = lanes_json_get_object (details, "mark") != NULL,
  };
  lanes_history_add_event (self->history, lanes_event_ref (event));
  g_signal_emit (self, noted_signal, 0, event);
  return event;
}

void
lanes_journal_note (LanesJournal *self,
                    LanesEventType type,
                    const char *summary,
                    JsonObject *details)
{
  lanes_event_unref (add (self, type, summary, details));
}

LanesEvent *
lanes_journal_write_event (LanesJournal *self,
                           LanesEventType type,
                           const char *summary,
                           JsonObject *details,
                           GError **error)
{
  g_autoptr (LanesEvent) event = add (self, type, summary, details);

  return lanes_history_wait_for_commit (self->history, error) ? g_steal_pointer (&event) : NULL;
}

gboolean
lanes_journal_write (LanesJournal *self,
                     LanesEventType type,
                     const char *summary,
                     JsonObject *details,
                     GError **error)
{
  lanes_journal_note (self, type, summary, details);
  return lanes_history_wait_for_commit (self->history, error);
}

void
lanes_journal_set_picture (LanesJournal *self, GBytes *picture)
{
  if (picture != NULL && self->picture != NULL && self->frame > self->history->last_dropped_frame &&
      (picture == self->picture || g_bytes_equal (picture, self->picture)))
    return;

  g_clear_pointer (&self->picture, g_bytes_unref);
  self->frame =
      picture != NULL ? lanes_history_add_frame (self->history, self->lane_id, picture) : 0;
  if (self->frame != 0)
    self->picture = g_bytes_ref (picture);
}

void
lanes_journal_illustrate (LanesJournal *self, LanesEvent *event)
{
  if (self->frame != 0 && self->frame != event->frame)
    lanes_history_give_frame (self->history, event, self->frame);
}
