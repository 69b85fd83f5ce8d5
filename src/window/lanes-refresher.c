#include "config.h"

#include "lanes-refresher.h"

#include "lanes-deadline.h"

#define REST_MS 200

LANES_SUSPENDS static void
catch_up (gpointer data)
{
  LanesRefresher *self = data;

  while (self->stale)
    {
      self->stale = FALSE;
      self->read (self->owner);
      lanes_sleep (REST_MS, NULL, NULL);
    }
  self->running = FALSE;
  g_object_unref (self->owner);
}

void
lanes_refresher_poke (LanesRefresher *self)
{
  self->stale = TRUE;
  if (self->running)
    return;
  self->running = TRUE;
  g_object_ref (self->owner);
  lanes_fiber_spawn (catch_up, self, NULL);
}
