/* What a lane sends over the wire. */
#include "targets.h"

#include <sys/socket.h>
#include <unistd.h>

#include "lanes-frame.h"
#include "lanes-framebuffer.h"
#include "lanes-link-thumbnail.h"
#include "lanes-stream.h"
#include "lanes-wire.h"
#include "wire/lanes-message.h"

#define TAG_SIZE 4

typedef struct
{
  GIOStream *stream;
  GBytes *input;
  gboolean done;
} Lane;

/* Answers the greeting and then says what the input does. The tag is no secret from a lane, so
 * "TAG!" in the input stands for it. */
static LANES_SUSPENDS void
play_lane (gpointer data)
{
  Lane *lane = data;
  g_autoptr (GByteArray) output = g_byte_array_new ();
  guint8 heard[LANES_FRAME_MAX_SIZE + LANES_GREETING_SIZE];
  LanesGreeting greeting;
  guint32 tag;

  g_assert_true (lanes_stream_read_exactly (g_io_stream_get_input_stream (lane->stream), heard,
                                            sizeof heard, NULL, NULL));
  g_assert_true (lanes_greeting_parse (&greeting, heard + LANES_FRAME_MAX_SIZE));
  greeting.sender = LANES_END_LANE;
  greeting.lane_nonce = 1;
  tag = GUINT32_TO_BE (lanes_greeting_get_tag (&greeting));
  lanes_greeting_write (&greeting, output);
  lanes_stream_write (g_io_stream_get_output_stream (lane->stream), output->data, output->len, NULL,
                      NULL);

  /* The host's first frame opens the channel that the input may answer on. */
  lanes_stream_read (g_io_stream_get_input_stream (lane->stream), heard, sizeof heard, NULL, NULL);
  g_byte_array_set_size (output, 0);
  g_byte_array_append (output, g_bytes_get_data (lane->input, NULL),
                       g_bytes_get_size (lane->input));
  for (guint at = 0; at + TAG_SIZE <= output->len; at++)
    if (memcmp (output->data + at, "TAG!", TAG_SIZE) == 0)
      memcpy (output->data + at, &tag, TAG_SIZE);
  if (output->len > 0)
    lanes_stream_write (g_io_stream_get_output_stream (lane->stream), output->data, output->len,
                        NULL, NULL);
  g_socket_shutdown (g_socket_connection_get_socket (G_SOCKET_CONNECTION (lane->stream)), FALSE,
                     TRUE, NULL);
  lane->done = TRUE;
}

static void
on_channel (LanesWire *wire, LanesChannel *channel, GPtrArray *channels)
{
  g_ptr_array_add (channels, g_object_ref (channel));
}

/* The wire always comes to an end, and never gives out more than it was sent. */
void
fuzz_wire (GBytes *input)
{
  int far_fd;
  g_autoptr (GIOStream) near = lanes_stream_new_pair (&far_fd, NULL);
  g_autoptr (GIOStream) far = lanes_stream_new_for_socket (far_fd, NULL);
  g_autoptr (GPtrArray) channels = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (LanesWire) wire = NULL;
  g_autoptr (JsonObject) reply = NULL;
  Lane lane = { far, input };
  gsize received = 0;

  lanes_fiber_spawn (play_lane, &lane, NULL);
  wire = lanes_wire_connect (near, NULL, NULL);
  g_signal_connect (wire, "channel", G_CALLBACK (on_channel), channels);
  g_ptr_array_add (channels, lanes_wire_open_channel (wire));
  reply = lanes_message_read (channels->pdata[0], NULL, NULL);
  lanes_wire_wait (wire);

  for (guint i = 0; i < channels->len; i++)
    {
      char buffer[4096];

      for (gssize count;
           (count = lanes_stream_read (g_io_stream_get_input_stream (channels->pdata[i]), buffer,
                                       sizeof buffer, NULL, NULL)) > 0;)
        received += count;
    }
  g_assert_cmpuint (received + (reply != NULL), <=, g_bytes_get_size (input));
  while (!lane.done)
    lanes_fiber_yield ();
}

/* Each update that is accepted lies inside the thumbnail, and has exactly its rows. */
void
fuzz_thumbnails (GBytes *input)
{
  const LanesSize size = { 4, 3 };
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (input);
  g_autoptr (LanesFramebuffer) frame = lanes_framebuffer_new (size.width, size.height, NULL);

  for (;;)
    {
      LanesRect changed;
      g_autoptr (GBytes) rows = lanes_thumbnail_read (stream, size, &changed, NULL);

      if (rows == NULL)
        return;
      g_assert_true (lanes_framebuffer_contains (frame, &changed));
      g_assert_cmpuint (g_bytes_get_size (rows), ==,
                        LANES_PIXEL_SIZE * size.width * changed.height);
      g_assert_true (lanes_framebuffer_write_rows (frame, changed.y, rows));
    }
}
