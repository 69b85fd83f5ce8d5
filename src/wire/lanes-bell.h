/* A condition that any thread may broadcast. */
#pragma once

#include "lanes-fiber.h"

typedef struct _LanesBell LanesBell;

LanesBell *lanes_bell_new (void);
LanesBell *lanes_bell_ref (LanesBell *self);
void lanes_bell_unref (LanesBell *self);

void lanes_bell_ring (LanesBell *self);

/* Waits for the next ring. Call it in a loop that tests what you are waiting for. */
LANES_SUSPENDS gboolean lanes_bell_wait (LanesBell *self,
                                         GCancellable *cancellable,
                                         GError **error);
