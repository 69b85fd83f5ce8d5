/* Follows what moves on one connection's screen, from its making until it is freed. The earlier it
 * is made, the more spinners it knows already: see lanes-motion.h.
 */
#pragma once

#include "lanes-decoder.h"

typedef struct _LanesWatch LanesWatch;

LanesWatch *lanes_watch_new (LanesDecoder *decoder);
void lanes_watch_free (LanesWatch *self);

LanesDecoder *lanes_watch_get_decoder (LanesWatch *self);

/* Counts as movement, after which a change is new wherever nothing has kept changing. */
void lanes_watch_start_over (LanesWatch *self);

/* In monotonic milliseconds. */
gint64 lanes_watch_get_last_movement (LanesWatch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesWatch, lanes_watch_free)
