#include "config.h"

#include "lanes-wire.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-rate.h"
#include "lanes-stream.h"
#include "lanes-token.h"

#include <glib/gi18n.h>

#define INPUT_SIZE (4 * LANES_FRAME_MAX_SIZE)
#define GREETING_INTERVAL_MS 1000
#define MAX_STALE_BYTES (16 * 1024 * 1024)
#define MAX_UNSENT_REFUSALS (64 * 1024)

/* What a lane may make the host do. An opened channel may cost it a TLS handshake. */
#define FRAME_RATE ((LanesRate){ .burst = 200000, .per_second = 50000 })
#define FRAMES_PER_OPENING 100

struct _LanesWire
{
  GObject parent_instance;

  GIOStream *stream;
  LanesEnd end;
  LanesGreeting agreed;
  guint32 tag;

  guint8 *input;
  gsize input_start;
  gsize input_end;
  GByteArray *output;

  GHashTable *flows; /* by channel number: odd from the host, even from the lane */
  guint32 next_channel;
  guint n_peer_channels;
  LanesRate rate;
  guint unpaid_frames;

  LanesBell *bell;
  GCancellable *closing;
  guint n_fibers;
};

enum
{
  CHANNEL,
  CLOSED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (LanesWire, lanes_wire, G_TYPE_OBJECT)

static void
lanes_wire_finalize (GObject *object)
{
  LanesWire *self = LANES_WIRE (object);

  lanes_bell_unref (self->bell);
  g_object_unref (self->stream);
  g_object_unref (self->closing);
  g_hash_table_unref (self->flows);
  g_byte_array_unref (self->output);
  g_free (self->input);
  G_OBJECT_CLASS (lanes_wire_parent_class)->finalize (object);
}

static void
lanes_wire_class_init (LanesWireClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_wire_finalize;

  signals[CHANNEL] = g_signal_new ("channel", LANES_TYPE_WIRE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, LANES_TYPE_CHANNEL);
  signals[CLOSED] = g_signal_new ("closed", LANES_TYPE_WIRE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);
}

static void
lanes_wire_init (LanesWire *self)
{
  self->input = g_malloc (INPUT_SIZE);
  self->output = g_byte_array_new ();
  self->flows = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) lanes_flow_unref);
  self->closing = g_cancellable_new ();
  self->bell = lanes_bell_new ();
}

static LanesWire *
wire_new (GIOStream *stream, LanesEnd end)
{
  LanesWire *self = g_object_new (LANES_TYPE_WIRE, NULL);

  self->stream = g_object_ref (stream);
  self->end = end;
  self->next_channel = end == LANES_END_HOST ? 1 : 2;
  return self;
}

static gsize
count_unread (LanesWire *self)
{
  return self->input_end - self->input_start;
}

LANES_SUSPENDS static gboolean
fill_input (LanesWire *self, GCancellable *cancellable, GError **error)
{
  gssize count;

  self->input_end = count_unread (self);
  memmove (self->input, self->input + self->input_start, self->input_end);
  self->input_start = 0;

  count =
      lanes_stream_read (g_io_stream_get_input_stream (self->stream), self->input + self->input_end,
                         INPUT_SIZE - self->input_end, cancellable, error);
  if (count == 0)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED,
                         _ ("The connection to the lane was lost."));
  if (count <= 0)
    return FALSE;

  self->input_end += count;
  return TRUE;
}

LANES_SUSPENDS static gboolean
flush_output (LanesWire *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) output = self->output;

  self->output = g_byte_array_new ();
  return lanes_stream_write (g_io_stream_get_output_stream (self->stream), output->data,
                             output->len, cancellable, error);
}

static gboolean
is_peers (LanesWire *self, guint32 channel)
{
  return channel % 2 != self->next_channel % 2;
}

static LanesChannel *
add_channel (LanesWire *self, guint32 number)
{
  LanesFlow *flow = lanes_flow_new (number, !is_peers (self, number), self->bell);

  g_hash_table_insert (self->flows, GUINT_TO_POINTER (number), flow);
  return lanes_channel_new (flow);
}

static gboolean
receive_frame (LanesWire *self, const LanesFrame *frame)
{
  LanesFlow *flow = g_hash_table_lookup (self->flows, GUINT_TO_POINTER (frame->channel));
  g_autoptr (LanesChannel) channel = NULL;

  if (flow)
    {
      g_autoptr (LanesFlow) held = lanes_flow_ref (flow);

      return lanes_flow_receive (held, frame);
    }

  /* The peer sent this before it learned that the channel had closed. */
  if (frame->type != LANES_FRAME_OPEN)
    return TRUE;

  if (!is_peers (self, frame->channel))
    return FALSE;

  if (self->n_peer_channels == LANES_WIRE_MAX_CHANNELS)
    {
      lanes_frame_write (&(LanesFrame){ LANES_FRAME_CLOSE, frame->channel }, self->tag,
                         self->output);
      lanes_bell_ring (self->bell);
      return self->output->len <= MAX_UNSENT_REFUSALS;
    }

  self->n_peer_channels++;
  channel = add_channel (self, frame->channel);
  g_signal_emit (self, signals[CHANNEL], 0, channel);
  return TRUE;
}

/* Handles the first thing in the input. Its size, 0 if it is incomplete, or -1 to end the wire. */
static gssize
receive_next (LanesWire *self)
{
  const guint8 *data = self->input + self->input_start;
  LanesGreeting greeting;
  LanesFrame frame;
  gssize size;

  /* The host may have repeated its greeting while the answer was on its way. */
  if (self->end == LANES_END_LANE && count_unread (self) > 0 && data[0] != 0)
    {
      if (count_unread (self) < LANES_GREETING_SIZE)
        return 0;
      if (lanes_greeting_parse (&greeting, data) && greeting.host_nonce == self->agreed.host_nonce)
        return LANES_GREETING_SIZE;
    }

  size = lanes_frame_parse (&frame, self->tag, data, count_unread (self));
  if (size <= 0)
    return size;
  self->unpaid_frames += frame.type == LANES_FRAME_OPEN ? FRAMES_PER_OPENING : 1;
  return receive_frame (self, &frame) ? size : -1;
}

static void
finish_fiber (LanesWire *self)
{
  lanes_wire_close (self);
  self->n_fibers--;
  lanes_bell_ring (self->bell);
}

LANES_SUSPENDS static void
read_frames (LanesWire *self)
{
  while (!g_cancellable_is_cancelled (self->closing))
    {
      gssize size = receive_next (self);

      if (size < 0)
        break;
      self->input_start += size;
      if (size > 0 && self->unpaid_frames < FRAMES_PER_OPENING)
        continue;

      lanes_rate_pace (&self->rate, self->unpaid_frames, self->closing);
      self->unpaid_frames = 0;
      if (size == 0 && !fill_input (self, self->closing, NULL))
        break;
    }
  finish_fiber (self);
}

static gboolean
take_turn (gpointer number, gpointer flow, gpointer data)
{
  LanesWire *self = data;

  if (lanes_flow_send (flow, self->tag, self->output))
    return FALSE;
  if (is_peers (self, GPOINTER_TO_UINT (number)))
    self->n_peer_channels--;
  return TRUE;
}

/* Each channel adds at most a frame in each round. */
static void
gather_output (LanesWire *self)
{
  guint before;

  do
    {
      before = self->output->len;
      g_hash_table_foreach_remove (self->flows, take_turn, self);
    }
  while (self->output->len > before && self->output->len < INPUT_SIZE);
}

LANES_SUSPENDS static void
write_frames (LanesWire *self)
{
  do
    gather_output (self);
  while (self->output->len > 0 ? flush_output (self, self->closing, NULL)
                               : lanes_bell_wait (self->bell, self->closing, NULL));
  finish_fiber (self);
}

static void
start (LanesWire *self)
{
  self->tag = lanes_greeting_get_tag (&self->agreed);
  self->rate = FRAME_RATE;
  self->n_fibers = 2;
  lanes_fiber_spawn_for (self, read_frames);
  lanes_fiber_spawn_for (self, write_frames);
}

static guint64
create_nonce (void)
{
  g_autofree char *token = lanes_token_new (sizeof (guint64));

  return g_ascii_strtoull (token, NULL, 16);
}

static gboolean
is_awaited (LanesWire *self, const LanesGreeting *greeting)
{
  return greeting->sender != self->end &&
         (self->end == LANES_END_LANE || greeting->host_nonce == self->agreed.host_nonce);
}

LANES_SUSPENDS static gboolean
find_greeting (LanesWire *self, gsize *n_skipped, GCancellable *cancellable, GError **error)
{
  for (; *n_skipped < MAX_STALE_BYTES; self->input_start++, (*n_skipped)++)
    {
      LanesGreeting greeting;

      while (count_unread (self) < LANES_GREETING_SIZE)
        if (!fill_input (self, cancellable, error))
          return FALSE;

      if (lanes_greeting_parse (&greeting, self->input + self->input_start) &&
          is_awaited (self, &greeting))
        {
          self->input_start += LANES_GREETING_SIZE;
          self->agreed = greeting;
          return TRUE;
        }
    }
  return lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("Something other than lanes-guest answers in the lane."));
}

LanesWire *
lanes_wire_connect (GIOStream *stream, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesWire) self = wire_new (stream, LANES_END_HOST);
  gsize n_skipped = 0;

  /* A lane that is in the middle of an old frame reads on until that is full. */
  g_byte_array_set_size (self->output, LANES_FRAME_MAX_SIZE);
  memset (self->output->data, 0, self->output->len);
  self->agreed = (LanesGreeting){ LANES_END_HOST, LANES_WIRE_VERSION, create_nonce () };

  /* A serial port may drop what is sent before the lane has opened it. */
  for (;;)
    {
      g_autoptr (GCancellable) interval = NULL;
      g_autoptr (GError) failure = NULL;

      lanes_greeting_write (&self->agreed, self->output);
      if (!flush_output (self, cancellable, error))
        return NULL;

      interval = lanes_deadline_new (cancellable, GREETING_INTERVAL_MS);
      if (find_greeting (self, &n_skipped, interval, &failure))
        break;
      if (!lanes_error_is_cancelled (failure) || !lanes_deadline_has_expired (interval))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return NULL;
        }
    }

  if (self->agreed.version != LANES_WIRE_VERSION)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                  _ ("The lane speaks version %u of the wire, which this Lanes does not know. Use "
                     "the Lanes that started it."),
                  self->agreed.version);
      return NULL;
    }

  start (self);
  return g_steal_pointer (&self);
}

LanesWire *
lanes_wire_accept (GIOStream *stream,
                   LanesWire *previous,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (LanesWire) self = wire_new (stream, LANES_END_LANE);
  gsize n_skipped = 0;

  if (previous)
    {
      self->input_end = count_unread (previous);
      memcpy (self->input, previous->input + previous->input_start, self->input_end);
    }

  if (!find_greeting (self, &n_skipped, cancellable, error))
    return NULL;

  /* A lane outlives upgrades of the host, so it states its version and the host adapts. */
  self->agreed = (LanesGreeting){ LANES_END_LANE, LANES_WIRE_VERSION, self->agreed.host_nonce,
                                  create_nonce () };
  lanes_greeting_write (&self->agreed, self->output);
  start (self);
  return g_steal_pointer (&self);
}

LanesChannel *
lanes_wire_open_channel (LanesWire *self)
{
  g_autoptr (LanesFlow) dead = NULL;

  if (!g_cancellable_is_cancelled (self->closing))
    {
      guint32 number;

      do
        number = self->next_channel += 2;
      while (g_hash_table_contains (self->flows, GUINT_TO_POINTER (number)));

      lanes_bell_ring (self->bell);
      return add_channel (self, number);
    }

  dead = lanes_flow_new (0, TRUE, self->bell);
  lanes_flow_cut (dead);
  return lanes_channel_new (dead);
}

void
lanes_wire_close (LanesWire *self)
{
  g_autoptr (LanesWire) held = g_object_ref (self);
  g_autolist (LanesFlow) flows = NULL;

  if (g_cancellable_is_cancelled (self->closing))
    return;

  g_cancellable_cancel (self->closing);
  flows = g_hash_table_get_values (self->flows);
  g_hash_table_steal_all (self->flows);
  for (GList *link = flows; link; link = link->next)
    lanes_flow_cut (link->data);
  g_signal_emit (held, signals[CLOSED], 0);
}

void
lanes_wire_wait (LanesWire *self)
{
  while (self->n_fibers > 0)
    lanes_bell_wait (self->bell, NULL, NULL);
}
