/* One HTTP/1 message, read strictly. What could be framed in two ways is LANES_ERROR_INVALID. */
#pragma once

#include "lanes-pairs.h"
#include "lanes-peer.h"

typedef struct _LanesParser LanesParser;

typedef struct
{
  const char *method; /* of a request */
  guint status;       /* of a response */
  GString *text;      /* a request's target, or a response's reason */
  LanesPairs headers;
  gboolean is_old; /* HTTP/1.0 */
  gboolean keep_alive;
  gint64 length; /* of the body, or -1 if only its end tells */
  LanesParser *parser;
} LanesMessage;

/* Each reads a head. The end of the stream before it is G_IO_ERROR_CONNECTION_CLOSED. */
LANES_SUSPENDS LanesMessage *lanes_message_read_request (LanesPeer *peer, GError **error);
LANES_SUSPENDS LanesMessage *
lanes_message_read_response (LanesPeer *peer, const char *method, GError **error);
void lanes_message_free (LanesMessage *self);

/* The next piece of the body, which the message owns. It is empty at the end. */
LANES_SUSPENDS GByteArray *lanes_message_read_body (LanesMessage *self, GError **error);

/* Removes the headers that are about this connection, and not about the message. */
void lanes_message_strip (LanesMessage *self);

/* Writes @first_line, @headers and the blank line. */
LANES_SUSPENDS gboolean lanes_message_write_head (LanesPeer *peer,
                                                  const char *first_line,
                                                  const LanesPairs *headers,
                                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesMessage, lanes_message_free)
