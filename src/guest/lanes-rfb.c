#include "lanes-rfb.h"

#include "lanes-deadline.h"
#include "lanes-page-input.h"
#include "lanes-screencast.h"
#include "lanes-stream.h"
#include "lanes-zrle.h"

#define VERSION "RFB 003.008\n"
#define ENCODING_RAW 0
#define ENCODING_EXTENDED_DESKTOP_SIZE (-308)

/* Nothing announces that another tab has come to the front. */
#define TAB_CHECK_MS 250

enum
{
  SET_PIXEL_FORMAT = 0,
  SET_ENCODINGS = 2,
  UPDATE_REQUEST = 3,
  KEY_EVENT = 4,
  POINTER_EVENT = 5
};

static const guint8 body_sizes[] = { [SET_PIXEL_FORMAT] = 19,
                                     [SET_ENCODINGS] = 3,
                                     [UPDATE_REQUEST] = 9,
                                     [KEY_EVENT] = 7,
                                     [POINTER_EVENT] = 5 };

/* 32 bits, 24 of them colour, little-endian, with red in the third byte. */
static const guint8 pixel_format[16] = { 32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 16, 8, 0 };

typedef struct
{
  GIOStream *stream;
  LanesBrowser *browser;
  LanesRect size;
  GCancellable *ended;
  LanesPageInput input;

  GConverter *zrle; /* for a client that asks for it */
  gboolean wants_changes;
  LanesRect demanded; /* to be sent whether or not it changed; empty for nothing */
  LanesCondition changed;
  gboolean reader_done;
} Server;

static void
put (GByteArray *output, guint32 number, guint size)
{
  guint32 big = GUINT32_TO_BE (number);

  g_byte_array_append (output, (const guint8 *) &big + sizeof big - size, size);
}

static void
put_box (GByteArray *output, const LanesRect *box)
{
  put (output, box->x, 2);
  put (output, box->y, 2);
  put (output, box->width, 2);
  put (output, box->height, 2);
}

static int
get_short (const guint8 *data)
{
  return data[0] << 8 | data[1];
}

LANES_SUSPENDS static gboolean
send_bytes (Server *self, const void *data, gsize size)
{
  return lanes_stream_write (g_io_stream_get_output_stream (self->stream), data, size, self->ended,
                             NULL);
}

LANES_SUSPENDS static gboolean
receive_bytes (Server *self, void *buffer, gsize size)
{
  return lanes_stream_read_exactly (g_io_stream_get_input_stream (self->stream), buffer, size,
                                    self->ended, NULL);
}

LANES_SUSPENDS static gboolean
greet (Server *self)
{
  g_autoptr (GByteArray) init = g_byte_array_new ();
  char ignored[sizeof VERSION - 1];

  put (init, self->size.width, 2);
  put (init, self->size.height, 2);
  g_byte_array_append (init, pixel_format, sizeof pixel_format);
  put (init, 1, 4);
  put (init, 'L', 1);

  /* The version; no authentication, and its success; the client's flag; the screen. */
  return send_bytes (self, VERSION, sizeof ignored) &&
         receive_bytes (self, ignored, sizeof ignored) && send_bytes (self, "\1\1", 2) &&
         receive_bytes (self, ignored, 1) && send_bytes (self, "\0\0\0\0", 4) &&
         receive_bytes (self, ignored, 1) && send_bytes (self, init->data, init->len);
}

/* A demand is answered before the next message is read, which is how the client learns that its
 * input has been handled. */
LANES_SUSPENDS static void
request_update (Server *self, const guint8 *body)
{
  LanesRect box = { 0, 0, MIN (get_short (body + 1) + get_short (body + 5), self->size.width),
                    MIN (get_short (body + 3) + get_short (body + 7), self->size.height) };

  if (box.width == 0 || box.height == 0)
    return;

  if (body[0])
    self->wants_changes = TRUE;
  else
    self->demanded = box;
  lanes_condition_broadcast (&self->changed);
  while (self->demanded.width > 0 && lanes_condition_wait (&self->changed, self->ended, NULL))
    continue;
}

LANES_SUSPENDS static gboolean
receive_message (Server *self)
{
  guint8 body[20];
  guint8 type;

  if (!receive_bytes (self, &type, 1) || type >= G_N_ELEMENTS (body_sizes) ||
      !receive_bytes (self, body, body_sizes[type]))
    return FALSE;

  switch (type)
    {
    case SET_PIXEL_FORMAT:
      return memcmp (body + 3, pixel_format, 13) == 0;
    case SET_ENCODINGS:
      for (int n = get_short (body + 1); n > 0; n--)
        if (!receive_bytes (self, body, 4))
          return FALSE;
        else if (get_short (body) == 0 && get_short (body + 2) == LANES_ENCODING_ZRLE &&
                 self->zrle == NULL)
          self->zrle = lanes_zrle_new_stream ();
      return TRUE;
    case UPDATE_REQUEST:
      request_update (self, body);
      return TRUE;
    case KEY_EVENT:
      lanes_page_input_press (&self->input, self->browser,
                              (guint32) get_short (body + 3) << 16 | get_short (body + 5), body[0],
                              self->ended);
      return TRUE;
    case POINTER_EVENT:
      lanes_page_input_move (&self->input, self->browser, get_short (body + 1),
                             get_short (body + 3), body[0], self->ended);
      return TRUE;
    default:
      return FALSE;
    }
}

LANES_SUSPENDS static void
receive_messages (gpointer data)
{
  Server *self = data;

  while (receive_message (self))
    continue;
  g_cancellable_cancel (self->ended);
  self->reader_done = TRUE;
  lanes_condition_broadcast (&self->changed);
}

static void
put_pixels (Server *self, GByteArray *output, const guint32 *pixels, const LanesRect *box)
{
  if (box->width == 0)
    return;

  put_box (output, box);
  if (self->zrle != NULL && box->height > 1)
    {
      put (output, LANES_ENCODING_ZRLE, 4);
      lanes_zrle_put (self->zrle, output, pixels, self->size.width, box);
      return;
    }

  put (output, ENCODING_RAW, 4);
  for (gsize y = box->y; y < (gsize) box->y + box->height; y++)
    g_byte_array_append (output, (const guint8 *) &pixels[y * self->size.width + box->x],
                         box->width * sizeof *pixels);
}

/* As on other servers, the answer to a demand begins with the screen's layout. */
static void
put_layout (Server *self, GByteArray *output)
{
  put_box (output, &self->size);
  put (output, ENCODING_EXTENDED_DESKTOP_SIZE, 4);
  put (output, 1 << 24, 4); /* one screen */
  put (output, 0, 4);       /* its id */
  put_box (output, &self->size);
  put (output, 0, 4); /* its flags */
}

LANES_SUSPENDS static gboolean
send_update (Server *self, LanesScreencast *screencast)
{
  g_autoptr (GByteArray) output = g_byte_array_new ();
  LanesRect demanded = self->demanded;
  LanesRect damage = { 0 };

  /* A demand for a single row is only the client's way to wait for its input. */
  if (self->wants_changes || demanded.height > 1)
    damage = lanes_screencast_update (screencast, self->ended);
  if (damage.width == 0 && demanded.width == 0)
    return TRUE;

  put (output, 0, 2);
  put (output, (damage.width > 0) + 2 * (demanded.width > 0), 2);
  put_pixels (self, output, lanes_screencast_get_pixels (screencast), &damage);

  if (demanded.width > 0)
    {
      put_layout (self, output);
      put_pixels (self, output, lanes_screencast_get_pixels (screencast), &demanded);
      self->demanded.width = 0;
      lanes_condition_broadcast (&self->changed);
    }

  self->wants_changes &= damage.width == 0;
  return send_bytes (self, output->data, output->len);
}

LANES_SUSPENDS static void
send_updates (Server *self)
{
  g_autoptr (LanesScreencast) screencast = lanes_screencast_new (self->browser, &self->changed);

  while (!g_cancellable_is_cancelled (self->ended) && send_update (self, screencast))
    {
      g_autoptr (GCancellable) limit = lanes_deadline_new (
          self->ended, self->wants_changes ? TAB_CHECK_MS : LANES_NO_TIME_LIMIT);

      if (!self->wants_changes)
        lanes_screencast_pause (screencast);
      if (self->demanded.width == 0 && !lanes_screencast_has_news (screencast))
        lanes_condition_wait (&self->changed, limit, NULL);
    }
}

void
lanes_rfb_serve (GIOStream *stream, LanesBrowser *browser, GCancellable *cancellable)
{
  g_autoptr (GCancellable) ended = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  Server self = { stream, browser, lanes_browser_get_size (browser), ended };

  lanes_deadline_follow (ended, lanes_devtools_get_closed (lanes_browser_get_devtools (browser)));
  if (!greet (&self))
    return;

  lanes_fiber_spawn (receive_messages, &self, NULL);
  send_updates (&self);

  g_cancellable_cancel (ended);
  while (!self.reader_done)
    lanes_condition_wait (&self.changed, NULL, NULL);
  g_clear_object (&self.zrle);
}
