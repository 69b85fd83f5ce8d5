#include "config.h"

#include "lanes-decoder.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-fences.h"
#include "lanes-rate.h"
#include "lanes-screen-process.h"

#include <gio/gunixfdmessage.h>
#include <glib/gi18n.h>

/* libgvnc garbles a write that blocks. This many events fit any socket's buffer. */
#define MAX_UNFENCED_INPUT 48
#define ANSWER_LIMIT_MS 60000

/* The stream to a far server: a fence and a request take turns, until a while after the last input.
 * A fence uses up a request that arrives together with it, so fences give way if nothing else does.
 */
#define STREAM_TICK_MS 8
#define STREAM_AFTER_INPUT (2 * G_TIME_SPAN_SECOND)
#define MAX_FENCES_WITHOUT_UPDATE 3

/* What input leads to is fetched at once, so that the next picture need not wait for it. */
#define FOLLOW_TIME (500 * G_TIME_SPAN_MILLISECOND)
#define FOLLOW_RATE 60

/* An update of more pixels is followed by a fence, which shows how long the link needed for it. */
#define SMALL_UPDATE (128 * 128)

/* A server can send frames that nobody asked for, and fill the screen with a few bytes. */
#define REPORT_RATE ((LanesRate){ .burst = 20000, .per_second = 4000 })
#define REPORTS_PER_SCREENFUL 20
#define REPORTS_PER_CURSOR 20
#define REPORTS_PER_RESIZE 1000

struct _LanesDecoder
{
  GObject parent_instance;

  GSubprocess *process;
  GSocket *socket;
  GSource *socket_source;
  LanesRate rate;
  guint rest_timer;
  GCancellable *relay;
  GError *closed;
  LanesCondition changed;

  LanesFramebuffer *frame;
  gboolean is_whole;
  gboolean is_qemu;

  /* Each only rises. */
  guint64 sizes;
  guint64 updates;
  guint64 updates_at_fence;
  LanesFences fences;
  guint64 freezes;

  guint unfenced_input;
  guint frame_rate;
  guint hurries;
  guint holds;
  gboolean frozen;
  gboolean holds_input;
  gboolean requested;
  gint64 last_update_time;
  gint64 follow_until;
  guint request_timer;

  gboolean is_far;
  guint stream_timer;
  gboolean fence_was_last;
  gint64 input_time;
  gint64 input_handled_time;
  guint64 input_fence;    /* the first after the last input */
  guint64 updated_fence;  /* the last that an update has followed */
  guint64 complete_fence; /* the last such whose update has ended */
};

enum
{
  RESIZED,
  UPDATED,
  CURSOR,
  CLOSED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (LanesDecoder, lanes_decoder, G_TYPE_OBJECT)

static void
stop (LanesDecoder *self)
{
  g_clear_handle_id (&self->request_timer, g_source_remove);
  g_clear_handle_id (&self->rest_timer, g_source_remove);
  g_clear_handle_id (&self->stream_timer, g_source_remove);
  g_cancellable_cancel (self->relay);
  if (self->socket_source != NULL)
    g_source_destroy (self->socket_source);
  if (self->process != NULL)
    g_subprocess_force_exit (self->process);
}

/* Takes @reason. */
static void
close_with (LanesDecoder *self, GError *reason)
{
  if (self->closed != NULL)
    {
      g_error_free (reason);
      return;
    }

  self->closed = reason;
  stop (self);
  lanes_condition_broadcast (&self->changed);
  g_signal_emit (self, signals[CLOSED], 0);
}

void
lanes_decoder_close (LanesDecoder *self)
{
  close_with (self,
              g_error_new_literal (
                  LANES_ERROR, LANES_ERROR_UNAVAILABLE,
                  _ ("The connection to the lane’s screen was lost. Try again in a moment.")));
}

static void
send_with (LanesDecoder *self, const LanesOrder *order, GSocketControlMessage *control)
{
  GOutputVector vector = { order, sizeof *order };

  /* A process that takes no orders is stuck. Its end is noticed from the main loop, so that no
   * caller has to expect a signal here. */
  if (self->closed == NULL && g_socket_send_message (self->socket, NULL, &vector, 1, &control,
                                                     control != NULL, 0, NULL, NULL) < 0)
    g_subprocess_force_exit (self->process);
}

static void
send_order (LanesDecoder *self, LanesOrderType type)
{
  send_with (self, &(LanesOrder){ .type = type }, NULL);
}

static void
send_fence (LanesDecoder *self, LanesOrderType type)
{
  send_order (self, type);
  lanes_fences_send (&self->fences, g_get_monotonic_time ());
  self->fence_was_last = TRUE;
}

static void request_if_wanted (LanesDecoder *self);

static void
on_stream_tick (gpointer data)
{
  LanesDecoder *self = data;
  gint64 now = g_get_monotonic_time ();
  const LanesFences *fences = &self->fences;

  self->stream_timer = 0;
  if (self->frozen || (self->hurries == 0 && now - self->input_time > STREAM_AFTER_INPUT))
    {
      request_if_wanted (self);
      return;
    }

  self->stream_timer = g_timeout_add_once (STREAM_TICK_MS, on_stream_tick, self);
  if (lanes_fences_are_congested (fences, now))
    return;
  if (fences->sent < self->input_fence ||
      (!self->fence_was_last && fences->answered - self->updated_fence < MAX_FENCES_WITHOUT_UPDATE))
    send_fence (self, LANES_ORDER_FENCE);
  else
    {
      send_order (self, LANES_ORDER_REQUEST);
      self->fence_was_last = FALSE;
    }
}

static void
start_stream (LanesDecoder *self)
{
  if (self->stream_timer == 0 && self->closed == NULL && self->frame != NULL)
    self->stream_timer = g_timeout_add_once (0, on_stream_tick, self);
}

static gboolean
on_request_due (gpointer data)
{
  LanesDecoder *self = data;

  self->request_timer = 0;
  request_if_wanted (self);
  return G_SOURCE_REMOVE;
}

static void
request_if_wanted (LanesDecoder *self)
{
  gboolean follows = !self->is_far && g_get_monotonic_time () < self->follow_until;
  guint frame_rate = MAX (self->frame_rate, follows ? FOLLOW_RATE : 0);
  gint64 wait_ms = 0;

  g_clear_handle_id (&self->request_timer, g_source_remove);
  if (self->is_far && self->hurries > 0 && !self->frozen)
    start_stream (self);
  if (self->closed != NULL || self->frame == NULL || self->requested || self->frozen ||
      self->holds > 0 || (self->hurries == 0 && frame_rate == 0))
    return;

  /* Over a slow link, viewers get a frame only as often as leaves it half free. */
  if (self->is_far && (self->stream_timer != 0 || self->fences.answered < self->fences.sent))
    return;
  if (self->hurries == 0)
    wait_ms = (self->last_update_time +
               MAX (G_USEC_PER_SEC / frame_rate, self->is_far ? 2 * self->fences.backlog : 0) -
               g_get_monotonic_time ()) /
              1000;

  if (wait_ms > 0)
    {
      self->request_timer = g_timeout_add (wait_ms, on_request_due, self);
      return;
    }

  /* The server keeps a request until something changes, so a still screen costs nothing. */
  self->requested = TRUE;
  send_order (self, LANES_ORDER_REQUEST);
}

static gboolean
take_size (LanesDecoder *self, const LanesReport *report, GError **error)
{
  g_autoptr (GSocketControlMessage) control = g_unix_fd_message_new ();
  g_autoptr (LanesFramebuffer) frame =
      lanes_framebuffer_new (report->rects[0].width, report->rects[0].height, error);

  if (frame == NULL || !g_unix_fd_message_append_fd (G_UNIX_FD_MESSAGE (control), frame->fd, error))
    return FALSE;

  g_clear_pointer (&self->frame, lanes_framebuffer_unref);
  self->frame = g_steal_pointer (&frame);
  self->is_whole = FALSE;
  self->is_qemu = report->is_qemu != 0;
  self->sizes++;
  send_with (self, &(LanesOrder){ .type = LANES_ORDER_DRAW_HERE }, control);
  g_signal_emit (self, signals[RESIZED], 0);
  return TRUE;
}

static gboolean
is_valid_update (LanesDecoder *self, const LanesReport *report)
{
  if (self->frame == NULL || report->n_rects > LANES_REPORT_MAX_RECTS)
    return FALSE;

  for (guint i = 0; i < report->n_rects; i++)
    if (!lanes_framebuffer_contains (self->frame, &report->rects[i]))
      return FALSE;

  return TRUE;
}

static void
take_fence (LanesDecoder *self)
{
  gint64 now = g_get_monotonic_time ();

  lanes_fences_answer (&self->fences, now);
  self->updates_at_fence = self->updates;
  self->complete_fence = self->updated_fence;
  if (self->fences.answered == self->input_fence)
    {
      self->input_handled_time = now;
      self->unfenced_input = 0;
    }
}

static guint64
measure_area (const LanesReport *report)
{
  guint64 area = 0;

  for (guint i = 0; i < report->n_rects; i++)
    area += (guint64) report->rects[i].width * report->rects[i].height;
  return area;
}

static gboolean
take_report (LanesDecoder *self, const LanesReport *report, GError **error)
{
  /* A frame counts from its start, however long the rest of it takes. */
  if (report->type == LANES_REPORT_UPDATE && report->n_rects > 0 &&
      (self->requested || self->is_far))
    self->last_update_time = g_get_monotonic_time ();
  self->requested = FALSE;

  if (report->type == LANES_REPORT_SIZE)
    return take_size (self, report, error);

  if (report->type == LANES_REPORT_FENCE)
    {
      take_fence (self);
      return TRUE;
    }

  if (report->type != LANES_REPORT_UPDATE || !is_valid_update (self, report))
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The lane’s screen sent something that makes no sense."));

  self->updates++;
  self->updated_fence = self->fences.answered;
  if (self->is_far && !self->frozen && self->fences.answered == self->fences.sent &&
      measure_area (report) > SMALL_UPDATE)
    send_fence (self, LANES_ORDER_FENCE);
  if (report->n_rects > 0)
    g_signal_emit (self, signals[UPDATED], 0, report->rects, report->n_rects);
  return TRUE;
}

static guint
weigh (LanesDecoder *self, const LanesReport *report)
{
  if (report->type != LANES_REPORT_UPDATE)
    return report->type == LANES_REPORT_SIZE ? REPORTS_PER_RESIZE : 1;
  return 1 + measure_area (report) * REPORTS_PER_SCREENFUL /
                 ((guint64) self->frame->width * self->frame->height);
}

static gboolean listen_for_reports (gpointer data);

/* While nobody listens, the process soon blocks, and with it the server. */
static void
rest_if_flooded (LanesDecoder *self, guint weight)
{
  gint64 wait_ms = lanes_rate_charge (&self->rate, weight, g_get_monotonic_time ()) / 1000;

  if (wait_ms == 0 || self->closed != NULL)
    return;
  g_source_destroy (self->socket_source);
  self->rest_timer = g_timeout_add (wait_ms, listen_for_reports, self);
}

static gboolean
on_readable (GSocket *socket, GIOCondition condition, gpointer data)
{
  g_autoptr (LanesDecoder) self = g_object_ref (data);
  GError *error = NULL;
  guint weight = REPORTS_PER_CURSOR;
  union
  {
    LanesReport report;
    LanesCursorReport shape;
  } packet;
  gssize size = g_socket_receive (socket, (char *) &packet, sizeof packet, NULL, NULL);

  if (size == sizeof packet.shape && packet.shape.type == LANES_REPORT_CURSOR &&
      lanes_cursor_is_valid (&packet.shape.cursor))
    g_signal_emit (self, signals[CURSOR], 0, &packet.shape.cursor);
  else if (size != sizeof packet.report)
    lanes_decoder_close (self);
  else if (!take_report (self, &packet.report, &error))
    close_with (self, error);
  else
    weight = weigh (self, &packet.report);

  rest_if_flooded (self, weight);

  lanes_condition_broadcast (&self->changed);
  request_if_wanted (self);
  return G_SOURCE_CONTINUE;
}

static gboolean
listen_for_reports (gpointer data)
{
  LanesDecoder *self = data;

  self->rest_timer = 0;
  g_clear_pointer (&self->socket_source, g_source_unref);
  self->socket_source = g_socket_create_source (self->socket, G_IO_IN, NULL);
  g_source_set_callback (self->socket_source, G_SOURCE_FUNC (on_readable), self, NULL);
  g_source_attach (self->socket_source, NULL);
  return G_SOURCE_REMOVE;
}

/* Waits until @counter has reached @target and the lane is not frozen. */
static LANES_SUSPENDS gboolean
wait_for (LanesDecoder *self,
          const guint64 *counter,
          guint64 target,
          GCancellable *cancellable,
          GError **error)
{
  g_autoptr (GCancellable) deadline = NULL;
  guint64 freezes = 0;

  while (self->closed == NULL && (*counter < target || self->frozen))
    {
      /* Time spent frozen is not the server's fault. */
      if (deadline == NULL || freezes != self->freezes)
        {
          g_clear_object (&deadline);
          deadline = lanes_deadline_new (cancellable,
                                         self->frozen ? LANES_NO_TIME_LIMIT : ANSWER_LIMIT_MS);
          freezes = self->freezes;
        }

      if (lanes_condition_wait (&self->changed, deadline, NULL))
        continue;
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;

      close_with (self, g_error_new_literal (
                            LANES_ERROR, LANES_ERROR_TIMED_OUT,
                            _ ("The lane’s screen does not answer. Try again in a moment.")));
    }

  if (self->closed != NULL)
    g_propagate_error (error, g_error_copy (self->closed));
  return self->closed == NULL;
}

static LANES_SUSPENDS gboolean
pass_fence (LanesDecoder *self, LanesOrderType type, GCancellable *cancellable, GError **error)
{
  /* A server may answer several at once with one, though no far one does. */
  do
    if (!wait_for (self, &self->fences.answered, self->is_far ? 0 : self->fences.sent, cancellable,
                   error))
      return FALSE;
  while (!self->is_far && self->fences.answered < self->fences.sent);

  send_fence (self, type);
  return wait_for (self, &self->fences.answered, self->fences.sent, cancellable, error);
}

static LANES_SUSPENDS gboolean
confirm_input (LanesDecoder *self, GCancellable *cancellable, GError **error)
{
  if (self->fences.sent >= self->input_fence)
    return wait_for (self, &self->fences.answered, self->input_fence, cancellable, error);
  return pass_fence (self, LANES_ORDER_FENCE, cancellable, error);
}

/* Input may come to be held while the fence is on its way. */
gboolean
lanes_decoder_fence (LanesDecoder *self, GCancellable *cancellable, GError **error)
{
  do
    {
      while (self->holds_input && self->closed == NULL)
        if (!lanes_condition_wait (&self->changed, cancellable, error))
          return FALSE;
      if (!confirm_input (self, cancellable, error))
        return FALSE;
    }
  while (self->holds_input);
  return TRUE;
}

gboolean
lanes_decoder_had_input_by (LanesDecoder *self, gint64 time)
{
  return self->input_handled_time - self->fences.round_trip <= time;
}

static LANES_SUSPENDS gboolean
wait_in_stream (LanesDecoder *self, GCancellable *cancellable, GError **error)
{
  guint64 fence = lanes_fences_find_fresh (&self->fences, g_get_monotonic_time ());
  gboolean ok;

  lanes_decoder_begin_hurry (self);
  ok = wait_for (self, &self->complete_fence, MAX (fence, self->input_fence), cancellable, error);
  lanes_decoder_end_hurry (self);
  return ok;
}

/* Waits for the start of an update that the server made after this call. */
static LANES_SUSPENDS gboolean
wait_for_fresh_update (LanesDecoder *self, GCancellable *cancellable, GError **error)
{
  gboolean ok;

  if (!pass_fence (self, self->is_whole ? LANES_ORDER_FENCE : LANES_ORDER_FENCE_WHOLE, cancellable,
                   error))
    return FALSE;

  lanes_decoder_begin_hurry (self);
  ok = wait_for (self, &self->updates, self->updates_at_fence + 1, cancellable, error);
  lanes_decoder_end_hurry (self);
  return ok;
}

LanesFramebuffer *
lanes_decoder_hold_fresh_frame (LanesDecoder *self, GCancellable *cancellable, GError **error)
{
  if (!wait_for (self, &self->sizes, 1, cancellable, error))
    return NULL;

  for (;;)
    {
      guint64 sizes = self->sizes;
      gboolean ok;
      gboolean streams = self->is_far && self->is_whole;

      if (!(streams ? wait_in_stream : wait_for_fresh_update) (self, cancellable, error))
        return NULL;

      /* This fence comes back only after the end of that update. */
      self->holds++;
      ok = streams || pass_fence (self, LANES_ORDER_FENCE, cancellable, error);
      if (ok && sizes == self->sizes)
        break;

      lanes_decoder_let_go (self);
      if (!ok)
        return NULL;
    }

  self->is_whole = TRUE;
  return lanes_framebuffer_ref (self->frame);
}

void
lanes_decoder_let_go (LanesDecoder *self)
{
  self->holds--;
  request_if_wanted (self);
}

gboolean
lanes_decoder_try_input (LanesDecoder *self, const LanesOrder *order)
{
  if (self->frozen || self->holds_input || self->unfenced_input >= MAX_UNFENCED_INPUT)
    return FALSE;

  self->unfenced_input++;
  self->input_fence = self->fences.sent + 1;
  self->input_time = g_get_monotonic_time ();
  self->follow_until = self->input_time + FOLLOW_TIME;
  if (self->is_far)
    start_stream (self);
  send_with (self, order, NULL);
  return TRUE;
}

void
lanes_decoder_follow (LanesDecoder *self)
{
  self->follow_until = g_get_monotonic_time () + FOLLOW_TIME;
  request_if_wanted (self);
}

void
lanes_decoder_begin_hurry (LanesDecoder *self)
{
  self->hurries++;
  request_if_wanted (self);
}

void
lanes_decoder_end_hurry (LanesDecoder *self)
{
  self->hurries--;
}

void
lanes_decoder_set_frame_rate (LanesDecoder *self, guint frame_rate)
{
  self->frame_rate = frame_rate;
  request_if_wanted (self);
}

void
lanes_decoder_set_frozen (LanesDecoder *self, gboolean frozen)
{
  self->frozen = frozen;
  self->freezes++;
  lanes_condition_broadcast (&self->changed);
  request_if_wanted (self);
}

void
lanes_decoder_hold_input (LanesDecoder *self, gboolean held)
{
  self->holds_input = held;
  lanes_condition_broadcast (&self->changed);
}

LanesFramebuffer *
lanes_decoder_get_frame (LanesDecoder *self)
{
  return self->frame;
}

GPid
lanes_decoder_get_pid (LanesDecoder *self)
{
  const char *pid = g_subprocess_get_identifier (self->process);

  return pid != NULL ? (GPid) g_ascii_strtoll (pid, NULL, 10) : 0;
}

gboolean
lanes_decoder_is_qemu (LanesDecoder *self)
{
  return self->is_qemu;
}

LanesDecoder *
lanes_decoder_new (GIOStream *vnc, gboolean is_far, GError **error)
{
  g_autoptr (LanesDecoder) self = g_object_new (LANES_TYPE_DECODER, NULL);

  self->is_far = is_far;
  self->process = lanes_screen_process_spawn (vnc, is_far, self->relay, &self->socket, error);
  if (self->process == NULL)
    return NULL;

  listen_for_reports (self);
  return g_steal_pointer (&self);
}

static void
lanes_decoder_finalize (GObject *object)
{
  LanesDecoder *self = LANES_DECODER (object);

  stop (self);
  g_clear_object (&self->process);
  g_clear_pointer (&self->socket_source, g_source_unref);
  g_clear_object (&self->socket);
  g_clear_object (&self->relay);
  g_clear_error (&self->closed);
  g_clear_pointer (&self->frame, lanes_framebuffer_unref);

  G_OBJECT_CLASS (lanes_decoder_parent_class)->finalize (object);
}

static void
lanes_decoder_class_init (LanesDecoderClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = lanes_decoder_finalize;

  signals[RESIZED] =
      g_signal_new ("resized", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[UPDATED] = g_signal_new ("updated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_UINT);
  signals[CURSOR] = g_signal_new ("cursor", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[CLOSED] =
      g_signal_new ("closed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
lanes_decoder_init (LanesDecoder *self)
{
  self->relay = g_cancellable_new ();
  self->rate = REPORT_RATE;
}
