/* The whole body of a request, kept until the gate has decided: a large one in a file with no name.
 */
#pragma once

#include "lanes-http-message.h"

typedef struct _LanesSpool LanesSpool;

/* Reads the body of @message. @total counts what all the spools of one lane hold, and must outlive
 * them. A body that would take it past the limit is G_IO_ERROR_MESSAGE_TOO_LARGE. */
LANES_SUSPENDS LanesSpool *lanes_spool_read (LanesMessage *message, guint64 *total, GError **error);
void lanes_spool_free (LanesSpool *self);

GBytes *lanes_spool_get_bytes (LanesSpool *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesSpool, lanes_spool_free)
