/* Reads something from the daemon again whenever it may have changed: never twice at once, and no
 * more than a few times a second. A plain struct to embed in its owner.
 */
#pragma once

#include "lanes-fiber.h"

typedef struct
{
  GObject *owner; /* kept alive while @read runs */
  LanesFiberFunc read;
  gboolean stale;
  gboolean running;
} LanesRefresher;

/* For `LANES_SUSPENDS void func (SomeObject *)`. */
#define LANES_REFRESHER_INIT(object, func)                                                         \
  ((LanesRefresher){ G_OBJECT (object), (LanesFiberFunc) (void (*) (__typeof__ (object))){ func } })

void lanes_refresher_poke (LanesRefresher *self);
