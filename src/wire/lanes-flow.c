#include "config.h"

#include "lanes-flow.h"

#include <glib/gi18n.h>

#define OUTBOX_SIZE (4 * LANES_FRAME_MAX_PAYLOAD)

struct _LanesFlow
{
  GMutex mutex;
  guint32 channel;
  LanesBell *bell;
  GList *watches;
  LanesBell *readable;
  LanesBell *writable;
  GCancellable *abandoned;

  GByteArray *inbox;
  gsize inbox_read;
  gsize room;        /* what the peer may still send */
  gsize credit_owed; /* read here, and not yet announced */

  GByteArray *outbox;
  gsize credit; /* what may still be written here */

  GIOCondition shut;
  gboolean open_sent;
  gboolean end_sent;
  gboolean peer_ended;
  gboolean peer_closed;
  gboolean cut;
};

typedef struct
{
  GSource source;
  LanesFlow *flow;
  GIOCondition direction;
} Watch;

LanesFlow *
lanes_flow_new (guint32 channel, gboolean opened_here, LanesBell *bell)
{
  LanesFlow *self = g_atomic_rc_box_new0 (LanesFlow);

  g_mutex_init (&self->mutex);
  self->channel = channel;
  self->bell = lanes_bell_ref (bell);
  self->readable = lanes_bell_new ();
  self->writable = lanes_bell_new ();
  self->abandoned = g_cancellable_new ();
  self->inbox = g_byte_array_new ();
  self->outbox = g_byte_array_new ();
  self->room = self->credit = LANES_FLOW_WINDOW;
  self->open_sent = !opened_here;
  return self;
}

LanesFlow *
lanes_flow_ref (LanesFlow *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
flow_clear (gpointer data)
{
  LanesFlow *self = data;

  g_mutex_clear (&self->mutex);
  lanes_bell_unref (self->bell);
  lanes_bell_unref (self->readable);
  lanes_bell_unref (self->writable);
  g_object_unref (self->abandoned);
  g_byte_array_unref (self->inbox);
  g_byte_array_unref (self->outbox);
}

void
lanes_flow_unref (LanesFlow *self)
{
  g_atomic_rc_box_release_full (self, flow_clear);
}

static gsize
get_writable (LanesFlow *self)
{
  return MIN (self->credit, OUTBOX_SIZE - self->outbox->len);
}

static gboolean
is_ready (LanesFlow *self, GIOCondition direction)
{
  if (self->cut || (self->shut & direction))
    return TRUE;
  if (direction == G_IO_IN)
    return self->peer_ended || self->inbox_read < self->inbox->len;
  return self->peer_closed || get_writable (self) > 0;
}

static void
update_watches (LanesFlow *self)
{
  for (GList *link = self->watches; link; link = link->next)
    {
      Watch *watch = link->data;

      g_source_set_ready_time (&watch->source, is_ready (self, watch->direction) ? 0 : -1);
    }
}

/* After whatever can make the flow ready, which a read or a write cannot. */
static void
wake_waiters (LanesFlow *self)
{
  update_watches (self);
  if (is_ready (self, G_IO_IN))
    lanes_bell_ring (self->readable);
  if (is_ready (self, G_IO_OUT))
    lanes_bell_ring (self->writable);
}

static gboolean
owes_credit (LanesFlow *self)
{
  return self->credit_owed >= LANES_FLOW_WINDOW / 4 && !self->peer_ended;
}

static gboolean
apply (LanesFlow *self, const LanesFrame *frame)
{
  switch (frame->type)
    {
    case LANES_FRAME_DATA:
      if (self->peer_ended || frame->count > self->room)
        return FALSE;
      self->room -= frame->count;
      g_byte_array_remove_range (self->inbox, 0, self->inbox_read);
      self->inbox_read = 0;
      g_byte_array_append (self->inbox, frame->data, frame->count);
      return TRUE;

    case LANES_FRAME_CREDIT:
      if (frame->count > LANES_FLOW_WINDOW - self->credit)
        return FALSE;
      self->credit += frame->count;
      return TRUE;

    case LANES_FRAME_END:
      self->peer_ended = TRUE;
      return TRUE;

    case LANES_FRAME_CLOSE:
      self->peer_ended = self->peer_closed = TRUE;
      return TRUE;

    case LANES_FRAME_OPEN:
    default:
      return FALSE;
    }
}

gboolean
lanes_flow_receive (LanesFlow *self, const LanesFrame *frame)
{
  gboolean valid;

  g_mutex_lock (&self->mutex);
  valid = apply (self, frame);
  wake_waiters (self);
  g_mutex_unlock (&self->mutex);

  if (frame->type == LANES_FRAME_CLOSE)
    g_cancellable_cancel (self->abandoned);
  return valid;
}

gboolean
lanes_flow_send (LanesFlow *self, guint32 tag, GByteArray *output)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gboolean closed = self->shut == (G_IO_IN | G_IO_OUT);
  guint32 id = self->channel;

  if (self->peer_closed)
    return !closed;

  if (!self->open_sent)
    lanes_frame_write (&(LanesFrame){ LANES_FRAME_OPEN, id }, tag, output);
  self->open_sent = TRUE;

  if (owes_credit (self))
    {
      lanes_frame_write (&(LanesFrame){ LANES_FRAME_CREDIT, id, NULL, self->credit_owed }, tag,
                         output);
      self->room += self->credit_owed;
      self->credit_owed = 0;
    }

  if (self->outbox->len > 0)
    {
      guint count = MIN (self->outbox->len, LANES_FRAME_MAX_PAYLOAD);

      lanes_frame_write (&(LanesFrame){ LANES_FRAME_DATA, id, self->outbox->data, count }, tag,
                         output);
      g_byte_array_remove_range (self->outbox, 0, count);
      wake_waiters (self);
    }

  if (self->outbox->len > 0)
    return TRUE;

  if (closed)
    lanes_frame_write (&(LanesFrame){ LANES_FRAME_CLOSE, id }, tag, output);
  else if ((self->shut & G_IO_OUT) && !self->end_sent)
    lanes_frame_write (&(LanesFrame){ LANES_FRAME_END, id }, tag, output);
  self->end_sent = (self->shut & G_IO_OUT) != 0;
  return !closed;
}

void
lanes_flow_cut (LanesFlow *self)
{
  g_mutex_lock (&self->mutex);
  self->cut = TRUE;
  wake_waiters (self);
  g_mutex_unlock (&self->mutex);

  g_cancellable_cancel (self->abandoned);
}

/* Why no byte can move now. */
static gssize
fail (LanesFlow *self, GIOCondition direction, GError **error)
{
  if (self->cut)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED,
                         _ ("The connection to the lane was lost."));
  else if (self->peer_closed || (self->shut & direction))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, _ ("The channel is closed."));
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, g_strerror (EAGAIN));
  return -1;
}

gssize
lanes_flow_read (LanesFlow *self, void *buffer, gsize size, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gsize count = MIN (size, self->inbox->len - self->inbox_read);

  if (count == 0)
    return self->peer_ended ? 0 : fail (self, G_IO_IN, error);

  memcpy (buffer, self->inbox->data + self->inbox_read, count);
  self->inbox_read += count;
  self->credit_owed += count;
  if (owes_credit (self))
    lanes_bell_ring (self->bell);
  update_watches (self);
  return count;
}

gssize
lanes_flow_write (LanesFlow *self, const void *data, gsize size, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gsize count = MIN (size, get_writable (self));

  if (count == 0 || self->cut || self->peer_closed || (self->shut & G_IO_OUT))
    return fail (self, G_IO_OUT, error);

  g_byte_array_append (self->outbox, data, count);
  self->credit -= count;
  lanes_bell_ring (self->bell);
  update_watches (self);
  return count;
}

void
lanes_flow_shut_down (LanesFlow *self, GIOCondition direction)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->shut |= direction;
  lanes_bell_ring (self->bell);
  wake_waiters (self);
}

gboolean
lanes_flow_is_ready (LanesFlow *self, GIOCondition direction)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return is_ready (self, direction);
}

gboolean
lanes_flow_wait (LanesFlow *self, GIOCondition direction, GCancellable *cancellable, GError **error)
{
  if (!lanes_flow_is_ready (self, direction))
    return lanes_bell_wait (direction == G_IO_IN ? self->readable : self->writable, cancellable,
                            error);
  lanes_fiber_yield ();
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static gboolean
watch_dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  return G_SOURCE_CONTINUE;
}

static void
watch_dispose (GSource *source)
{
  LanesFlow *flow = ((Watch *) source)->flow;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&flow->mutex);

  flow->watches = g_list_remove (flow->watches, source);
}

static void
watch_finalize (GSource *source)
{
  lanes_flow_unref (((Watch *) source)->flow);
}

GSource *
lanes_flow_create_source (LanesFlow *self, GIOCondition direction)
{
  static GSourceFuncs funcs = { .dispatch = watch_dispatch, .finalize = watch_finalize };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  Watch *watch = (Watch *) g_source_new (&funcs, sizeof (Watch));

  watch->flow = lanes_flow_ref (self);
  watch->direction = direction;
  g_source_set_dispose_function (&watch->source, watch_dispose);
  self->watches = g_list_prepend (self->watches, watch);
  update_watches (self);
  return &watch->source;
}

GCancellable *
lanes_flow_get_abandoned (LanesFlow *self)
{
  return self->abandoned;
}

gboolean
lanes_flow_is_cut (LanesFlow *self)
{
  return self->cut;
}
