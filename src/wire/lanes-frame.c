#include "lanes-frame.h"

#include <string.h>

#define MAGIC "LANES-WIRE"
#define MAGIC_SIZE (sizeof MAGIC - 1)
#define HEADER_SIZE 8
#define TAG_SIZE 4
#define CREDIT_SIZE 4

static void
put_number (GByteArray *output, guint64 number, guint size)
{
  guint64 big = GUINT64_TO_BE (number);

  g_byte_array_append (output, (const guint8 *) &big + sizeof big - size, size);
}

static guint64
get_number (const guint8 *data, guint size)
{
  guint64 number = 0;

  for (guint i = 0; i < size; i++)
    number = number << 8 | data[i];
  return number;
}

void
lanes_greeting_write (const LanesGreeting *self, GByteArray *output)
{
  g_byte_array_append (output, (const guint8 *) MAGIC, MAGIC_SIZE);
  put_number (output, self->sender, 1);
  put_number (output, self->version, 1);
  put_number (output, self->host_nonce, 8);
  put_number (output, self->lane_nonce, 8);
}

guint32
lanes_greeting_get_tag (const LanesGreeting *self)
{
  /* Never zero, which is what an opening pads with. */
  return (guint32) (self->host_nonce ^ self->lane_nonce) | 1;
}

gboolean
lanes_greeting_parse (LanesGreeting *self, const guint8 *data)
{
  if (memcmp (data, MAGIC, MAGIC_SIZE) != 0)
    return FALSE;

  data += MAGIC_SIZE;
  *self = (LanesGreeting){ data[0], data[1], get_number (data + 2, 8), get_number (data + 10, 8) };
  return self->sender == LANES_END_HOST || self->sender == LANES_END_LANE;
}

void
lanes_frame_write (const LanesFrame *self, guint32 tag, GByteArray *output)
{
  gboolean is_credit = self->type == LANES_FRAME_CREDIT;

  put_number (output, self->type, 2);
  put_number (output, is_credit ? CREDIT_SIZE : self->count, 2);
  put_number (output, self->channel, 4);
  if (is_credit)
    put_number (output, self->count, CREDIT_SIZE);
  else if (self->count > 0)
    g_byte_array_append (output, self->data, self->count);
  put_number (output, tag, TAG_SIZE);
}

static gboolean
length_suits_type (guint type, gsize length)
{
  switch (type)
    {
    case LANES_FRAME_DATA:
      return length > 0 && length <= LANES_FRAME_MAX_PAYLOAD;
    case LANES_FRAME_CREDIT:
      return length == CREDIT_SIZE;
    case LANES_FRAME_OPEN:
    case LANES_FRAME_END:
    case LANES_FRAME_CLOSE:
      return length == 0;
    default:
      return FALSE;
    }
}

gssize
lanes_frame_parse (LanesFrame *self, guint32 tag, const guint8 *data, gsize size)
{
  guint type;
  gsize length;

  if (size < HEADER_SIZE)
    return 0;

  type = get_number (data, 2);
  length = get_number (data + 2, 2);
  if (!length_suits_type (type, length))
    return -1;
  if (size < HEADER_SIZE + length + TAG_SIZE)
    return 0;
  if (get_number (data + HEADER_SIZE + length, TAG_SIZE) != tag)
    return -1;

  self->type = type;
  self->channel = get_number (data + 4, 4);
  self->data = data + HEADER_SIZE;
  self->count = type == LANES_FRAME_CREDIT ? get_number (self->data, CREDIT_SIZE) : length;
  return HEADER_SIZE + length + TAG_SIZE;
}
