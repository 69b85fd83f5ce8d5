/* A limit on how often something may happen: a burst at once, and then so many a second. */
#pragma once

#include "lanes-fiber.h"

typedef struct
{
  guint burst;
  guint per_second;
  gint64 paid_until; /* monotonic microseconds; 0 at first */
} LanesRate;

/* Counts @cost at the time @now, and returns how many microseconds too early that was. */
gint64 lanes_rate_charge (LanesRate *self, guint cost, gint64 now);

/* Counts one, unless it is too early. */
gboolean lanes_rate_admit (LanesRate *self, gint64 now);

/* Counts @cost, and waits if it is too early. FALSE if that was cancelled. */
LANES_SUSPENDS gboolean lanes_rate_pace (LanesRate *self, guint cost, GCancellable *cancellable);
