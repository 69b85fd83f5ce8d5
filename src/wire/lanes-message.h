/* Messages on a channel: a length of four bytes, then one JSON object.
 *
 * The host opens a channel for each request and sends {"request": NAME, …}. The lane replies with
 * an object, which on failure has the members "error" (a LanesError) and "message". Closing the
 * channel cancels the request. Some requests go on to use the channel as a stream.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-json.h"

#define LANES_MESSAGE_MAX_SIZE (4 * 1024 * 1024)

/* After the request "cdp" the channel carries DevTools messages, a line each. */
#define LANES_MESSAGE_MAX_CDP_SIZE (32 * 1024 * 1024)

LANES_SUSPENDS gboolean lanes_message_write (GIOStream *stream,
                                             JsonObject *message,
                                             GCancellable *cancellable,
                                             GError **error);

/* Reads nothing past the message. */
LANES_SUSPENDS JsonObject *
lanes_message_read (GIOStream *stream, GCancellable *cancellable, GError **error);

/* Sends the request @name with @arguments, which may be NULL and gains a member. Returns the reply,
 * or its failure as @error. */
LANES_SUSPENDS JsonObject *lanes_message_ask (GIOStream *stream,
                                              const char *name,
                                              JsonObject *arguments,
                                              GCancellable *cancellable,
                                              GError **error);

/* Makes @reply a failure. */
void lanes_message_set_error (JsonObject *reply, const GError *error);
