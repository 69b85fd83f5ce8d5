#include "config.h"

#include "lanes-tether.h"

#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-stream.h"

#define HELLO "LANES-TETHER-1\n"
#define HELLO_SIZE (sizeof HELLO - 1)
#define MAX_NOISE (16 * 1024)

#define MAX_PAYLOAD ((gsize) 32 * 1024)
#define MAX_UNCONFIRMED (4 * 1024 * 1024)
#define CONFIRM_AFTER ((guint64) 256 * 1024)
#define HEARTBEAT_MS 3000
#define SILENCE_MS 10000

typedef struct __attribute__ ((packed))
{
  guint64 received;
  guint32 length;
} Header;

struct _LanesTether
{
  GObject parent_instance;

  guint64 session;
  GIOStream *stream;
  GIOStream *inner; /* our end of that */
  GCancellable *closing;
  LanesCondition changed;

  /* Positions in what this end sends. @unconfirmed holds all from @confirmed on. */
  GByteArray *unconfirmed;
  guint64 confirmed;
  guint64 sent;

  /* And in what it receives. */
  guint64 received;
  guint64 announced;

  LanesLock carrying;
  GCancellable *newest; /* ends the last carrier that was offered */
};

/* The use of one carrier. */
typedef struct
{
  LanesTether *tether;
  GIOStream *carrier;
  GCancellable *stop;
  gboolean knows_position;
  gboolean writing;
} Leg;

G_DEFINE_FINAL_TYPE (LanesTether, lanes_tether, G_TYPE_OBJECT)

static void
lanes_tether_finalize (GObject *object)
{
  LanesTether *self = LANES_TETHER (object);

  g_clear_object (&self->stream);
  g_clear_object (&self->inner);
  g_clear_object (&self->newest);
  g_object_unref (self->closing);
  g_byte_array_unref (self->unconfirmed);
  G_OBJECT_CLASS (lanes_tether_parent_class)->finalize (object);
}

static void
lanes_tether_class_init (LanesTetherClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_tether_finalize;
}

static void
lanes_tether_init (LanesTether *self)
{
  self->closing = g_cancellable_new ();
  self->unconfirmed = g_byte_array_new ();
}

static gsize
count_unsent (LanesTether *self)
{
  return self->confirmed + self->unconfirmed->len - self->sent;
}

/* Little is taken ahead of the carrier, so that the wire's channels keep their turns. */
static LANES_SUSPENDS void
take_output (LanesTether *self)
{
  g_autofree guint8 *buffer = g_malloc (MAX_PAYLOAD);
  gssize count;

  while ((count = lanes_stream_read (g_io_stream_get_input_stream (self->inner), buffer,
                                     MAX_PAYLOAD, self->closing, NULL)) > 0)
    {
      g_byte_array_append (self->unconfirmed, buffer, count);
      lanes_condition_broadcast (&self->changed);
      while (count_unsent (self) >= MAX_PAYLOAD || self->unconfirmed->len >= MAX_UNCONFIRMED)
        if (!lanes_condition_wait (&self->changed, self->closing, NULL))
          return;
    }
  lanes_tether_close (self);
}

LanesTether *
lanes_tether_new (guint64 session, GError **error)
{
  g_autoptr (LanesTether) self = g_object_new (LANES_TYPE_TETHER, NULL);
  int fd;

  if ((self->stream = lanes_stream_new_pair (&fd, error)) == NULL ||
      (self->inner = lanes_stream_new_for_socket (fd, error)) == NULL)
    return NULL;

  self->session = session;
  lanes_fiber_spawn_for (self, take_output);
  return g_steal_pointer (&self);
}

guint64
lanes_tether_get_session (LanesTether *self)
{
  return self != NULL ? self->session : 0;
}

GIOStream *
lanes_tether_get_stream (LanesTether *self)
{
  return self->stream;
}

void
lanes_tether_close (LanesTether *self)
{
  self->session = 0;
  g_socket_shutdown (g_socket_connection_get_socket (G_SOCKET_CONNECTION (self->inner)), TRUE, TRUE,
                     NULL);
  g_cancellable_cancel (self->closing);
}

static gsize
count_sendable (Leg *leg)
{
  return leg->knows_position ? MIN (count_unsent (leg->tether), MAX_PAYLOAD) : 0;
}

static LANES_SUSPENDS gboolean
write_frame (Leg *leg)
{
  LanesTether *self = leg->tether;
  gsize length = count_sendable (leg);
  Header header = { GUINT64_TO_BE (self->received), GUINT32_TO_BE (length) };
  g_autoptr (GByteArray) frame = g_byte_array_sized_new (sizeof header + length);

  g_byte_array_append (frame, (const guint8 *) &header, sizeof header);
  if (length > 0)
    g_byte_array_append (frame, self->unconfirmed->data + (self->sent - self->confirmed), length);
  self->sent += length;
  self->announced = self->received;
  lanes_condition_broadcast (&self->changed);
  return lanes_stream_write (g_io_stream_get_output_stream (leg->carrier), frame->data, frame->len,
                             leg->stop, NULL);
}

static LANES_SUSPENDS void
write_frames (gpointer data)
{
  Leg *leg = data;
  LanesTether *self = leg->tether;

  while (write_frame (leg))
    {
      g_autoptr (GCancellable) beat = lanes_deadline_new (leg->stop, HEARTBEAT_MS);

      while (count_sendable (leg) == 0 && self->received - self->announced < CONFIRM_AFTER &&
             lanes_condition_wait (&self->changed, beat, NULL))
        continue;
    }

  g_cancellable_cancel (leg->stop);
  leg->writing = FALSE;
  lanes_condition_broadcast (&self->changed);
}

static gboolean
confirm (Leg *leg, guint64 position)
{
  LanesTether *self = leg->tether;

  if (position < self->confirmed || position > self->sent)
    return FALSE;

  g_byte_array_remove_range (self->unconfirmed, 0, position - self->confirmed);
  self->confirmed = position;
  if (!leg->knows_position)
    self->sent = position;
  leg->knows_position = TRUE;
  return TRUE;
}

static LANES_SUSPENDS gboolean
read_frame (Leg *leg, guint8 *buffer)
{
  LanesTether *self = leg->tether;
  g_autoptr (GCancellable) silence = lanes_deadline_new (leg->stop, SILENCE_MS);
  GInputStream *input = g_io_stream_get_input_stream (leg->carrier);
  Header header;
  gsize length;

  if (!lanes_stream_read_exactly (input, &header, sizeof header, silence, NULL))
    return FALSE;

  length = GUINT32_FROM_BE (header.length);
  if (length > MAX_PAYLOAD || !confirm (leg, GUINT64_FROM_BE (header.received)))
    {
      lanes_tether_close (self);
      return FALSE;
    }

  /* A frame that has arrived whole is passed on whole, whatever becomes of its carrier. */
  if (!lanes_stream_read_exactly (input, buffer, length, silence, NULL) ||
      !lanes_stream_write (g_io_stream_get_output_stream (self->inner), buffer, length,
                           self->closing, NULL))
    return FALSE;

  self->received += length;
  lanes_condition_broadcast (&self->changed);
  return TRUE;
}

void
lanes_tether_carry (LanesTether *self, GIOStream *carrier)
{
  g_autoptr (LanesTether) held = g_object_ref (self);
  g_autoptr (GCancellable) stop = lanes_deadline_new (self->closing, LANES_NO_TIME_LIMIT);
  g_autofree guint8 *buffer = g_malloc (MAX_PAYLOAD);
  g_autoptr (LanesLock) lock = NULL;
  Leg leg = { self, carrier, stop, .writing = TRUE };

  g_cancellable_cancel (self->newest);
  g_set_object (&self->newest, stop);
  if ((lock = lanes_lock_acquire (&held->carrying, stop, NULL)) == NULL)
    return;

  lanes_fiber_spawn (write_frames, &leg, NULL);
  while (read_frame (&leg, buffer))
    continue;

  g_cancellable_cancel (stop);
  while (leg.writing)
    lanes_condition_wait (&self->changed, NULL, NULL);
}

gboolean
lanes_tether_write_hello (GIOStream *carrier,
                          guint64 session,
                          GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (GString) hello = g_string_new (HELLO);

  session = GUINT64_TO_BE (session);
  g_string_append_len (hello, (const char *) &session, sizeof session);
  return lanes_stream_write (g_io_stream_get_output_stream (carrier), hello->str, hello->len,
                             cancellable, error);
}

gboolean
lanes_tether_read_hello (GIOStream *carrier,
                         guint64 *session,
                         GCancellable *cancellable,
                         GError **error)
{
  GInputStream *input = g_io_stream_get_input_stream (carrier);
  char last[HELLO_SIZE];

  if (!lanes_stream_read_exactly (input, last, HELLO_SIZE, cancellable, error))
    return FALSE;

  for (guint skipped = 0; memcmp (last, HELLO, HELLO_SIZE) != 0; skipped++)
    {
      if (skipped == MAX_NOISE)
        return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                           _ ("Something other than Lanes answers. Make the account’s login "
                              "scripts print nothing."));
      memmove (last, last + 1, HELLO_SIZE - 1);
      if (!lanes_stream_read_exactly (input, last + HELLO_SIZE - 1, 1, cancellable, error))
        return FALSE;
    }

  if (!lanes_stream_read_exactly (input, session, sizeof *session, cancellable, error))
    return FALSE;
  *session = GUINT64_FROM_BE (*session);
  return TRUE;
}
