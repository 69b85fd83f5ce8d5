#include "lanes-error.h"
#include "lanes-message.h"
#include "lanes-readiness.h"
#include "lanes-stream.h"
#include "lanes-test.h"
#include "lanes-wire.h"

/* The host's end is always a real wire. The lane's is one too, or else the test's own bytes. */
typedef struct
{
  GIOStream *host_stream;
  GIOStream *lane_stream;
  LanesWire *host;
  LanesWire *lane;
  GPtrArray *opened_by_lane;
  guint32 tag;
  gboolean connect_returned;
  GError *error;
} Pair;

static void
pair_free (Pair *self)
{
  LanesWire *wires[] = { self->host, self->lane };

  for (gsize i = 0; i < G_N_ELEMENTS (wires); i++)
    if (wires[i])
      {
        lanes_wire_close (wires[i]);
        lanes_wire_wait (wires[i]);
        g_object_unref (wires[i]);
      }
  g_object_unref (self->host_stream);
  g_object_unref (self->lane_stream);
  g_ptr_array_unref (self->opened_by_lane);
  g_clear_error (&self->error);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pair, pair_free)

static void
keep_channel (Pair *self, LanesChannel *channel)
{
  g_ptr_array_add (self->opened_by_lane, g_object_ref (channel));
}

static void
connect_host (gpointer data)
{
  Pair *self = data;

  if ((self->host = lanes_wire_connect (self->host_stream, NULL, &self->error)))
    g_signal_connect_swapped (self->host, "channel", G_CALLBACK (keep_channel), self);
  self->connect_returned = TRUE;
}

static Pair *
pair_begin (void)
{
  Pair *self = g_new0 (Pair, 1);
  int fd;

  self->host_stream = lanes_stream_new_pair (&fd, NULL);
  self->lane_stream = lanes_stream_new_for_socket (fd, NULL);
  self->opened_by_lane = g_ptr_array_new_with_free_func (g_object_unref);
  lanes_fiber_spawn (connect_host, self, NULL);
  return self;
}

static Pair *
pair_new (void)
{
  Pair *self = pair_begin ();

  self->lane = lanes_wire_accept (self->lane_stream, NULL, NULL, NULL);
  lanes_test_wait_until (self->connect_returned);
  g_assert_no_error (self->error);
  return self;
}

static gboolean
put (GIOStream *stream, const void *data, gsize size)
{
  return lanes_stream_write (g_io_stream_get_output_stream (stream), data, size, NULL, NULL);
}

static void
assert_reads (GIOStream *stream, const char *expected)
{
  g_autofree char *text = g_malloc0 (strlen (expected) + 1);

  g_assert_true (lanes_stream_read_exactly (g_io_stream_get_input_stream (stream), text,
                                            strlen (expected), NULL, NULL));
  g_assert_cmpstr (text, ==, expected);
}

static gssize
read_byte (GIOStream *stream, GError **error)
{
  char byte;

  return lanes_stream_read (g_io_stream_get_input_stream (stream), &byte, 1, NULL, error);
}

/* Answers the host by hand, after leftovers that include an answer to an earlier greeting. */
static Pair *
pair_new_with_raw_lane (guint8 version)
{
  g_autoptr (GByteArray) bytes =
      g_byte_array_set_size (g_byte_array_new (), LANES_FRAME_MAX_SIZE + LANES_GREETING_SIZE);
  Pair *self = pair_begin ();
  LanesGreeting greeting;

  lanes_stream_read_exactly (g_io_stream_get_input_stream (self->lane_stream), bytes->data,
                             bytes->len, NULL, NULL);
  g_assert_true (lanes_greeting_parse (&greeting, bytes->data + LANES_FRAME_MAX_SIZE));
  greeting = (LanesGreeting){ LANES_END_LANE, version, greeting.host_nonce, 1234 };
  self->tag = lanes_greeting_get_tag (&greeting);

  lanes_greeting_write (&(LanesGreeting){ LANES_END_LANE, version, greeting.host_nonce + 1, 5678 },
                        bytes);
  lanes_frame_write (&(LanesFrame){ LANES_FRAME_OPEN, 1000 }, self->tag, bytes);
  lanes_greeting_write (&greeting, bytes);
  put (self->lane_stream, bytes->data, bytes->len);
  lanes_test_wait_until (self->connect_returned);
  return self;
}

static void
put_frame (Pair *self, LanesFrame frame)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  lanes_frame_write (&frame, self->tag, bytes);
  put (self->lane_stream, bytes->data, bytes->len);
}

/* Opens a channel from the lane. The pair owns @host_end. */
static GIOStream *
open_from_lane (Pair *self, GIOStream **host_end)
{
  guint index = self->opened_by_lane->len;
  GIOStream *lane_end = G_IO_STREAM (lanes_wire_open_channel (self->lane));

  lanes_test_wait_until (self->opened_by_lane->len > index);
  *host_end = self->opened_by_lane->pdata[index];
  return lane_end;
}

typedef struct
{
  GIOStream *stream;
  GBytes *bytes;
  gboolean done;
} Download;

static void
send_download (gpointer data)
{
  Download *self = data;

  g_assert_true (
      put (self->stream, g_bytes_get_data (self->bytes, NULL), g_bytes_get_size (self->bytes)));
  g_io_stream_close (self->stream, NULL, NULL);
  self->done = TRUE;
}

static void
test_unread_channel_delays_no_other (void)
{
  enum
  {
    N_WORDS = 1024 * 1024,
    SIZE = 4 * N_WORDS
  };
  g_autoptr (Pair) pair = pair_new ();
  GIOStream *slow;
  GIOStream *quick;
  g_autoptr (GIOStream) slow_source = open_from_lane (pair, &slow);
  g_autoptr (GIOStream) quick_source = open_from_lane (pair, &quick);
  g_autofree guint32 *received = g_malloc (SIZE);
  guint32 *words = g_malloc (SIZE);
  g_autoptr (GBytes) bytes = g_bytes_new_take (words, SIZE);
  Download download = { slow_source, bytes };

  for (guint32 i = 0; i < N_WORDS; i++)
    words[i] = i;
  lanes_fiber_spawn (send_download, &download, NULL);

  for (int i = 0; i < 100; i++)
    {
      put (quick_source, "click", 5);
      assert_reads (quick, "click");
    }
  g_assert_false (download.done);

  g_assert_true (
      lanes_stream_read_exactly (g_io_stream_get_input_stream (slow), received, SIZE, NULL, NULL));
  g_assert_cmpmem (received, SIZE, words, SIZE);
  g_assert_cmpint (read_byte (slow, NULL), ==, 0);
}

static void
test_half_close_leaves_the_other_way (void)
{
  g_autoptr (Pair) pair = pair_new ();
  GIOStream *host;
  g_autoptr (GIOStream) lane = open_from_lane (pair, &host);
  GCancellable *abandoned = lanes_channel_get_abandoned (LANES_CHANNEL (host));

  g_output_stream_close (g_io_stream_get_output_stream (lane), NULL, NULL);
  g_assert_cmpint (read_byte (host, NULL), ==, 0);
  put (host, "answer", 6);
  assert_reads (lane, "answer");
  g_assert_false (g_cancellable_is_cancelled (abandoned));

  g_clear_object (&lane);
  lanes_test_wait_until (g_cancellable_is_cancelled (abandoned));
  g_assert_false (put (host, "more", 4));
}

static void
test_lost_wire_is_not_an_end (void)
{
  g_autoptr (Pair) pair = pair_new ();
  g_autoptr (GError) error = NULL;
  GIOStream *host;
  g_autoptr (GIOStream) lane = open_from_lane (pair, &host);

  g_socket_shutdown (g_socket_connection_get_socket (G_SOCKET_CONNECTION (pair->lane_stream)), TRUE,
                     TRUE, NULL);
  g_assert_cmpint (read_byte (host, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED);
  g_assert_true (lanes_channel_is_cut (LANES_CHANNEL (host)));
}

static gboolean
echo_blocking (gpointer stream, GError **error)
{
  char text[4];

  return g_output_stream_write_all (g_io_stream_get_output_stream (stream), "ping", 4, NULL, NULL,
                                    error) &&
         g_input_stream_read_all (g_io_stream_get_input_stream (stream), text, 4, NULL, NULL,
                                  error) &&
         memcmp (text, "pong", 4) == 0;
}

static void
answer_ping (GIOStream *stream)
{
  assert_reads (stream, "ping");
  put (stream, "pong", 4);
}

static void
test_worker_thread_may_block (void)
{
  g_autoptr (Pair) pair = pair_new ();
  GIOStream *host;
  g_autoptr (GIOStream) lane = open_from_lane (pair, &host);

  lanes_fiber_spawn_for (lane, answer_ping);
  g_assert_true (lanes_await_thread (echo_blocking, host, NULL));
}

static gboolean
close_blocking (gpointer stream, GError **error)
{
  return g_io_stream_close (stream, NULL, error);
}

static void
close_from_worker (GIOStream *stream)
{
  g_assert_true (lanes_await_thread (close_blocking, stream, NULL));
}

static void
close_from_fiber (GIOStream *stream)
{
  g_assert_true (close_blocking (stream, NULL));
}

static void
test_closing_ends_a_read (void)
{
  void (*const closers[]) (GIOStream *) = { close_from_fiber, close_from_worker };
  static const char filler[LANES_FRAME_MAX_PAYLOAD];
  g_autoptr (Pair) pair = pair_new_with_raw_lane (LANES_WIRE_VERSION);
  GOutputStream *socket = g_io_stream_get_output_stream (pair->host_stream);

  /* The lane reads nothing, so the wire's writer gets stuck. */
  while (!g_output_stream_has_pending (socket))
    {
      g_autoptr (GIOStream) channel = G_IO_STREAM (lanes_wire_open_channel (pair->host));

      put (channel, filler, sizeof filler);
      lanes_fiber_yield ();
    }

  for (gsize i = 0; i < G_N_ELEMENTS (closers); i++)
    {
      g_autoptr (GIOStream) channel = G_IO_STREAM (lanes_wire_open_channel (pair->host));
      g_autoptr (GError) error = NULL;

      lanes_fiber_spawn_for (channel, closers[i]);
      g_assert_cmpint (read_byte (channel, &error), ==, -1);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
    }
}

/* GnuTLS asks to be called again after a key update, although more may have arrived. */
static void
test_wait_for_what_has_arrived (void)
{
  g_autoptr (Pair) pair = pair_new ();
  GIOStream *host;
  g_autoptr (GIOStream) lane = open_from_lane (pair, &host);
  GPollableInputStream *input = G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (host));

  put (lane, "ab", 2);
  assert_reads (host, "a");
  g_assert_true (lanes_wait_for_input (input, NULL, NULL));
  assert_reads (host, "b");
}

static void
test_channels_past_the_limit_are_closed (void)
{
  g_autoptr (Pair) pair = pair_new ();
  g_autoptr (GPtrArray) channels = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GIOStream) refused = NULL;
  GIOStream *host;

  for (int i = 0; i < LANES_WIRE_MAX_CHANNELS; i++)
    g_ptr_array_add (channels, lanes_wire_open_channel (pair->lane));
  lanes_test_wait_until (pair->opened_by_lane->len == LANES_WIRE_MAX_CHANNELS);

  refused = G_IO_STREAM (lanes_wire_open_channel (pair->lane));
  g_assert_cmpint (read_byte (refused, NULL), ==, 0);

  g_ptr_array_set_size (pair->opened_by_lane, 0);
  g_assert_cmpint (read_byte (channels->pdata[0], NULL), ==, 0);
  g_object_unref (open_from_lane (pair, &host));
}

static void
test_oversized_message_is_refused (void)
{
  g_autoptr (Pair) pair = pair_new ();
  g_autoptr (GError) error = NULL;
  GIOStream *host;
  g_autoptr (GIOStream) lane = open_from_lane (pair, &host);

  put (lane, "\x7f\xff\xff\xff", 4);
  g_assert_null (lanes_message_read (host, NULL, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
}

static void
test_stale_bytes_are_skipped (void)
{
  g_autoptr (Pair) pair = pair_new_with_raw_lane (LANES_WIRE_VERSION);

  put_frame (pair, (LanesFrame){ LANES_FRAME_OPEN, 2 });
  put_frame (pair, (LanesFrame){ LANES_FRAME_DATA, 2, (const guint8 *) "new", 3 });
  lanes_test_wait_until (pair->opened_by_lane->len > 0);
  assert_reads (pair->opened_by_lane->pdata[0], "new");
}

static void
test_newer_version_is_refused (void)
{
  g_autoptr (Pair) pair = pair_new_with_raw_lane (LANES_WIRE_VERSION + 1);

  g_assert_error (pair->error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
}

static const guint8 zeros[LANES_FRAME_MAX_PAYLOAD + 1];

typedef struct
{
  const char *name;
  LanesFrame frame;
  guint n_times;
  guint32 tag_error;
} Offence;

static const Offence offences[] = {
  { "data-past-the-window",
    { LANES_FRAME_DATA, 2, zeros, LANES_FRAME_MAX_PAYLOAD },
    LANES_FLOW_WINDOW / LANES_FRAME_MAX_PAYLOAD + 1 },
  { "oversized-frame", { LANES_FRAME_DATA, 2, zeros, sizeof zeros }, 1 },
  { "unearned-credit", { LANES_FRAME_CREDIT, 2, NULL, 1 }, 1 },
  { "opening-twice", { LANES_FRAME_OPEN, 2 }, 1 },
  { "opening-a-number-of-the-host", { LANES_FRAME_OPEN, 7 }, 1 },
  { "unknown-type", { 99, 2 }, 1 },
  { "tag-of-another-opening", { LANES_FRAME_DATA, 2, zeros, 1 }, 1, 2 },
};

static void
test_offence_ends_the_wire (gconstpointer data)
{
  const Offence *offence = data;
  g_autoptr (Pair) pair = pair_new_with_raw_lane (LANES_WIRE_VERSION);

  put_frame (pair, (LanesFrame){ LANES_FRAME_OPEN, 2 });
  pair->tag ^= offence->tag_error;
  for (guint i = 0; i < offence->n_times; i++)
    put_frame (pair, offence->frame);
  lanes_test_wait_until (pair->opened_by_lane->len == 1 &&
                         lanes_channel_is_cut (pair->opened_by_lane->pdata[0]));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/wire/channel/unread-one-delays-no-other", test_unread_channel_delays_no_other);
  lanes_test_add ("/wire/channel/half-close-leaves-the-other-way",
                  test_half_close_leaves_the_other_way);
  lanes_test_add ("/wire/channel/lost-wire-is-not-an-end", test_lost_wire_is_not_an_end);
  lanes_test_add ("/wire/channel/worker-thread-may-block", test_worker_thread_may_block);
  lanes_test_add ("/wire/channel/closing-ends-a-read-that-waits", test_closing_ends_a_read);
  lanes_test_add ("/wire/channel/wait-ends-for-what-has-arrived", test_wait_for_what_has_arrived);
  lanes_test_add ("/wire/limit/channels-past-it-are-closed",
                  test_channels_past_the_limit_are_closed);
  lanes_test_add ("/wire/limit/oversized-message-is-refused", test_oversized_message_is_refused);
  lanes_test_add ("/wire/opening/stale-bytes-are-skipped", test_stale_bytes_are_skipped);
  lanes_test_add ("/wire/opening/newer-version-is-refused", test_newer_version_is_refused);
  for (gsize i = 0; i < G_N_ELEMENTS (offences); i++)
    {
      g_autofree char *path = g_strconcat ("/wire/ends-on/", offences[i].name, NULL);

      lanes_test_add_data (path, &offences[i], test_offence_ends_the_wire);
    }
  return lanes_test_run ();
}
