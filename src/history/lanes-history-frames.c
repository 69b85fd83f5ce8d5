#include "config.h"

/* The history's work in the background: writing frames, and staying within its limit. */
#include "lanes-history-private.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-units.h"

/* Long enough for the answer of a tool call to leave first, and for quick calls to share a round.
 */
#define UPKEEP_DELAY_MS 100
#define MAX_UNWRITTEN_BYTES (64 * LANES_MB)
#define LEAST_LIMIT (16 * LANES_MB)

typedef struct
{
  char *lane_id;
  gint64 frame;
  GBytes *picture;
} Frame;

typedef struct
{
  LanesHistory *history;
  GArray *frames;
  guint64 limit;
  guint64 store_bytes;
  guint64 frame_bytes;
  gint64 last_dropped;
} Round;

static void
frame_clear (gpointer frame)
{
  g_free (((Frame *) frame)->lane_id);
  g_bytes_unref (((Frame *) frame)->picture);
}

GArray *
lanes_unwritten_frames_new (void)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (Frame));

  g_array_set_clear_func (frames, frame_clear);
  return frames;
}

gint64
lanes_history_add_frame (LanesHistory *self, const char *lane_id, GBytes *picture)
{
  if (self->unwritten_bytes > MAX_UNWRITTEN_BYTES)
    return 0;

  /* By the clock, so that the number of a frame that was dropped is never used again. */
  self->last_frame = MAX (self->last_frame + 1, g_get_real_time ());
  self->unwritten_bytes += g_bytes_get_size (picture);
  g_array_append_vals (self->unwritten,
                       &(Frame){ g_strdup (lane_id), self->last_frame, g_bytes_ref (picture) }, 1);
  lanes_history_plan_upkeep (self);
  return self->last_frame;
}

void
lanes_history_give_frame (LanesHistory *self, LanesEvent *event, gint64 frame)
{
  g_array_append_vals (self->amendments, &(LanesAmendment){ lanes_event_ref (event), frame }, 1);
  lanes_history_plan_upkeep (self);
}

static gboolean
write_frames (gpointer data, GError **error)
{
  Round *round = data;
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < round->frames->len; i++)
    {
      const Frame *frame = &g_array_index (round->frames, Frame, i);

      ok = lanes_frame_store_write (round->history->frames, frame->lane_id, frame->frame,
                                    frame->picture, error);
    }

  /* Events are small and say what happened, so they may take half of the limit before any goes. */
  round->frame_bytes = lanes_frame_store_trim (
      round->history->frames, round->limit - MIN (round->store_bytes, round->limit / 2),
      &round->last_dropped);
  return ok;
}

static gboolean
drop_events (gpointer data, GError **error)
{
  Round *round = data;
  gboolean dropped = lanes_event_store_drop_oldest (round->history->store, error);

  round->store_bytes = lanes_event_store_measure (round->history->store);
  return dropped;
}

void
lanes_history_keep_up (LanesHistory *self)
{
  LanesLock *lock = lanes_lock_acquire (&self->frames_lock, NULL, NULL);
  g_autoptr (GArray) frames = self->unwritten;
  g_autoptr (GArray) amendments = self->amendments;
  g_autoptr (GError) error = NULL;
  Round round = { self, frames, self->size.limit, self->store_bytes };

  self->unwritten = lanes_unwritten_frames_new ();
  self->unwritten_bytes = 0;
  self->amendments = lanes_amendments_new ();
  if (!lanes_await_thread (write_frames, &round, &error))
    g_message ("%s", error->message);
  g_clear_error (&error);
  self->last_dropped_frame = MAX (self->last_dropped_frame, round.last_dropped);

  for (guint i = 0; i < amendments->len; i++)
    {
      LanesAmendment amendment = g_array_index (amendments, LanesAmendment, i);

      lanes_event_ref (amendment.event);
      lanes_history_add_amendment (self, amendment);
    }

  /* A little at a time, so that the commits of running lanes get their turns. */
  while (round.store_bytes + round.frame_bytes > round.limit && error == NULL)
    if (lanes_history_use_store (self, drop_events, &round, &error))
      self->store_bytes = round.store_bytes;
  if (error != NULL)
    g_message ("%s", error->message);

  self->size.used = round.store_bytes + round.frame_bytes;
  lanes_lock_release (lock);
}

static LANES_SUSPENDS void
keep_up_soon (LanesHistory *self)
{
  lanes_sleep (UPKEEP_DELAY_MS, NULL, NULL);
  self->upkeep_is_due = FALSE;
  lanes_history_keep_up (self);
}

void
lanes_history_plan_upkeep (LanesHistory *self)
{
  if (!self->upkeep_is_due)
    lanes_fiber_spawn_for (self, keep_up_soon);
  self->upkeep_is_due = TRUE;
}

typedef struct
{
  LanesFrameStore *store;
  const char *lane_id;
  gint64 frame;
  GBytes *picture;
} Reading;

static gboolean
read_in_thread (gpointer data, GError **error)
{
  Reading *reading = data;

  reading->picture =
      lanes_frame_store_read (reading->store, reading->lane_id, reading->frame, error);
  return reading->picture != NULL;
}

GBytes *
lanes_history_read_frame (LanesHistory *self, const char *lane_id, gint64 frame, GError **error)
{
  Reading reading = { self->frames, lane_id, frame };
  LanesLock *lock;

  lanes_history_flush (self);
  lock = lanes_lock_acquire (&self->frames_lock, NULL, NULL);
  lanes_await_thread (read_in_thread, &reading, error);
  lanes_lock_release (lock);
  return reading.picture;
}

LanesHistorySize
lanes_history_measure (LanesHistory *self)
{
  lanes_history_flush (self);
  lanes_history_keep_up (self);
  return self->size;
}

static gboolean
store_limit (gpointer data, GError **error)
{
  Round *round = data;

  return lanes_event_store_set_limit (round->history->store, round->limit, error);
}

gboolean
lanes_history_set_limit (LanesHistory *self, guint64 bytes, GError **error)
{
  if (bytes < LEAST_LIMIT || bytes > G_MAXINT64)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("The history needs at least 16 MB. Write a size with its unit, such as 2G."));
  if (!lanes_history_use_store (self, store_limit, &(Round){ self, .limit = bytes }, error))
    return FALSE;

  self->size.limit = bytes;
  lanes_history_keep_up (self);
  return TRUE;
}
