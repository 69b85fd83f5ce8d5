#include "lanes-rate.h"

#include "lanes-deadline.h"

/* A shorter wait would cost more than it saves, so the debt is left to grow. */
#define LEAST_WAIT_MS 10

gint64
lanes_rate_charge (LanesRate *self, guint cost, gint64 now)
{
  gint64 interval = G_USEC_PER_SEC / self->per_second;

  self->paid_until = MAX (self->paid_until, now) + cost * interval;
  return MAX (0, self->paid_until - self->burst * interval - now);
}

gboolean
lanes_rate_admit (LanesRate *self, gint64 now)
{
  LanesRate charged = *self;

  if (lanes_rate_charge (&charged, 1, now) > 0)
    return FALSE;
  *self = charged;
  return TRUE;
}

gboolean
lanes_rate_pace (LanesRate *self, guint cost, GCancellable *cancellable)
{
  gint64 wait_ms = lanes_rate_charge (self, cost, g_get_monotonic_time ()) / 1000;

  return wait_ms < LEAST_WAIT_MS || lanes_sleep (wait_ms, cancellable, NULL);
}
