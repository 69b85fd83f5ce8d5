#include "config.h"

#include "lanes-recorder.h"

#include "lanes-deadline.h"
#include "lanes-gate-traffic.h"

/* Actions that come faster than this, and bring no picture, share a frame. */
#define REST_MS 200
#define MAX_WAITING 1000

struct _LanesRecorder
{
  GObject parent_instance;

  LanesLane *lane;    /* owns the recorder */
  GPtrArray *waiting; /* the events that the next picture is for */
  LanesEvent *last_phase;
  GCancellable *interruption;
  gboolean is_capturing;
  gboolean withholds;
  guint n_withholdings;
};

G_DEFINE_FINAL_TYPE (LanesRecorder, lanes_recorder, G_TYPE_OBJECT)
static G_DEFINE_QUARK (lanes - recorder, recorder)

static GPtrArray *
new_events (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_event_unref);
}

static void
keep (LanesRecorder *self, GBytes *picture, GPtrArray *events)
{
  LanesJournal *journal = lanes_lane_get_journal (self->lane);

  lanes_journal_set_picture (journal, picture);
  for (guint i = 0; i < events->len; i++)
    lanes_journal_illustrate (journal, events->pdata[i]);
  g_ptr_array_set_size (events, 0);
}

static LANES_SUSPENDS void
capture (LanesRecorder *self)
{
  g_autoptr (GCancellable) interruption = g_object_ref (self->interruption);
  g_autoptr (GPtrArray) events = self->waiting;
  g_autoptr (GBytes) picture = NULL;
  LanesScreen *screen = lanes_lane_get_screen (self->lane);

  self->waiting = new_events ();
  picture = lanes_screen_capture (screen, NULL, lanes_screen_get_width (screen),
                                  lanes_screen_get_height (screen), LANES_PICTURE_PNG, interruption,
                                  NULL);
  if (picture != NULL && !g_cancellable_is_cancelled (interruption))
    keep (self, picture, events);
}

static LANES_SUSPENDS void
keep_capturing (LanesLane *lane)
{
  LanesRecorder *self = lanes_recorder_for_lane (lane);

  while (self->waiting->len > 0 && lanes_screen_is_connected (lanes_lane_get_screen (lane)))
    {
      capture (self);
      lanes_sleep (REST_MS, NULL, NULL);
    }
  self->is_capturing = FALSE;
}

static void
ask_for_picture (LanesRecorder *self, LanesEvent *event)
{
  if (self->withholds || !lanes_lane_has_display (self->lane) || self->waiting->len >= MAX_WAITING)
    return;
  g_ptr_array_add (self->waiting, lanes_event_ref (event));
  if (!self->is_capturing)
    lanes_fiber_spawn_for (self->lane, keep_capturing);
  self->is_capturing = TRUE;
}

static gboolean
is_with_person (LanesRecorder *self)
{
  const LanesLaneStatus *status = lanes_lane_get_status (self->lane);

  return status->state.control == LANES_CONTROL_HUMAN || status->awaits_hand_back;
}

/* A browser that starts again loads its tabs again, so the gate withholds their URLs as long. */
static void
set_withholds (LanesRecorder *self, gboolean withholds)
{
  /* Only a desktop can be taken over, and a lane that is starting has no display yet. */
  gboolean is_personal =
      withholds && (lanes_lane_has_display (self->lane) ||
                    lanes_lane_get_options (self->lane)->kind == LANES_KIND_DESKTOP);

  self->withholds = withholds;
  self->n_withholdings += is_personal;
  lanes_gate_set_has_personal_tabs (lanes_lane_get_gate (self->lane), is_personal);
}

void
lanes_recorder_note_screen_use (LanesRecorder *self)
{
  set_withholds (self, is_with_person (self));
}

void
lanes_recorder_finish_action (LanesRecorder *self, LanesEvent *action, GBytes *picture)
{
  if (picture == NULL || self->withholds)
    {
      ask_for_picture (self, action);
      return;
    }
  g_ptr_array_add (self->waiting, lanes_event_ref (action));
  keep (self, picture, self->waiting);
}

typedef struct
{
  const LanesFramebuffer *frame;
  GBytes *picture;
} Encoding;

static gboolean
encode_in_thread (gpointer data, GError **error)
{
  Encoding *job = data;
  LanesPixels pixels =
      lanes_pixels_view (job->frame->pixels, job->frame->width, job->frame->height);

  job->picture = lanes_picture_encode (&pixels, pixels.width, pixels.height, LANES_PICTURE_PNG);
  return TRUE;
}

void
lanes_recorder_keep_last_frame (LanesRecorder *self)
{
  LanesScreen *screen = lanes_lane_get_screen (self->lane);
  g_autoptr (GCancellable) interruption = g_object_ref (self->interruption);
  g_autoptr (LanesFramebuffer) frame = NULL;
  Encoding job = { 0 };

  if (self->withholds || lanes_screen_get_frame (screen) == NULL)
    return;
  job.frame = frame = lanes_framebuffer_ref (lanes_screen_get_frame (screen));

  /* The event of an end is written before the lane stops, and that of a parking afterwards. */
  if (lanes_lane_is_over (self->lane) && self->last_phase != NULL)
    g_ptr_array_add (self->waiting, g_steal_pointer (&self->last_phase));
  lanes_await_thread (encode_in_thread, &job, NULL);
  if (!g_cancellable_is_cancelled (interruption))
    keep (self, job.picture, self->waiting);
  g_bytes_unref (job.picture);
}

static void
on_noted (LanesRecorder *self, LanesEvent *event)
{
  if (lanes_event_get_event_type (event) == LANES_EVENT_APPROVAL)
    ask_for_picture (self, event);
  else if (lanes_event_get_event_type (event) == LANES_EVENT_LANE)
    {
      g_clear_pointer (&self->last_phase, lanes_event_unref);
      self->last_phase = lanes_event_ref (event);
    }
}

void
lanes_recorder_withhold (LanesRecorder *self)
{
  g_autoptr (GCancellable) interruption = self->interruption;

  set_withholds (self, TRUE);
  g_ptr_array_set_size (self->waiting, 0);
  lanes_journal_set_picture (lanes_lane_get_journal (self->lane), NULL);
  self->interruption = g_cancellable_new ();
  g_cancellable_cancel (interruption);
}

gboolean
lanes_recorder_is_withholding (LanesRecorder *self)
{
  return self->withholds;
}

guint
lanes_recorder_count_withholdings (LanesRecorder *self)
{
  return self->n_withholdings;
}

static void
on_lane_changed (LanesRecorder *self)
{
  if (!self->withholds && is_with_person (self))
    lanes_recorder_withhold (self);
}

LanesRecorder *
lanes_recorder_for_lane (LanesLane *lane)
{
  LanesRecorder *self = g_object_get_qdata (G_OBJECT (lane), recorder_quark ());

  if (self != NULL)
    return self;

  self = g_object_new (LANES_TYPE_RECORDER, NULL);
  self->lane = lane;

  /* A copy may show what a person left on the screen of its original. */
  set_withholds (self, lanes_lane_get_options (lane)->from != NULL);
  g_object_set_qdata_full (G_OBJECT (lane), recorder_quark (), self, g_object_unref);
  g_signal_connect_object (lane, "changed", G_CALLBACK (on_lane_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (lanes_lane_get_journal (lane), "noted", G_CALLBACK (on_noted), self,
                           G_CONNECT_SWAPPED);
  return self;
}

static void
lanes_recorder_finalize (GObject *object)
{
  LanesRecorder *self = LANES_RECORDER (object);

  g_ptr_array_unref (self->waiting);
  g_clear_pointer (&self->last_phase, lanes_event_unref);
  g_object_unref (self->interruption);
  G_OBJECT_CLASS (lanes_recorder_parent_class)->finalize (object);
}

static void
lanes_recorder_class_init (LanesRecorderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_recorder_finalize;
}

static void
lanes_recorder_init (LanesRecorder *self)
{
  self->waiting = new_events ();
  self->interruption = g_cancellable_new ();
}
