/* The bytes on a wire. Nothing here does I/O. Numbers are big-endian.
 *
 *   greeting  "LANES-WIRE"  end (1)  version (1)  host's nonce (8)  lane's nonce (8)
 *   frame     type (2)  length (2)  channel (4)  payload (length)  tag (4)
 *
 * The tag is made of both nonces. It comes last so that a frame which was cut off, and then filled
 * up by the next opening, is never delivered.
 */
#pragma once

#include <glib.h>

#define LANES_WIRE_VERSION 1

#define LANES_GREETING_SIZE 28
#define LANES_FRAME_MAX_PAYLOAD 16384
#define LANES_FRAME_MAX_SIZE (LANES_FRAME_MAX_PAYLOAD + 12)

typedef enum
{
  LANES_END_HOST = 'H',
  LANES_END_LANE = 'L',
} LanesEnd;

typedef struct
{
  LanesEnd sender;
  guint8 version;
  guint64 host_nonce;
  guint64 lane_nonce; /* 0 from the host */
} LanesGreeting;

typedef enum
{
  LANES_FRAME_OPEN = 1,
  LANES_FRAME_DATA,
  LANES_FRAME_CREDIT, /* the sender has room for this many more bytes */
  LANES_FRAME_END,    /* the sender will write no more */
  LANES_FRAME_CLOSE,  /* the sender will neither write nor read */
} LanesFrameType;

typedef struct
{
  LanesFrameType type;
  guint32 channel;
  const guint8 *data; /* of LANES_FRAME_DATA; borrowed */
  guint32 count;      /* the size of the data, or the credit */
} LanesFrame;

void lanes_greeting_write (const LanesGreeting *self, GByteArray *output);
guint32 lanes_greeting_get_tag (const LanesGreeting *self);

/* Whether the LANES_GREETING_SIZE bytes at @data are a greeting. */
gboolean lanes_greeting_parse (LanesGreeting *self, const guint8 *data);

void lanes_frame_write (const LanesFrame *self, guint32 tag, GByteArray *output);

/* The size of the frame at the start of @data, 0 if it is incomplete, or -1 if it is malformed. */
gssize lanes_frame_parse (LanesFrame *self, guint32 tag, const guint8 *data, gsize size);
