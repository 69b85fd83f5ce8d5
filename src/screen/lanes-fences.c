#include "lanes-fences.h"

#define MAX_BACKLOG (100 * G_TIME_SPAN_MILLISECOND)
#define MEMORY (3 * G_TIME_SPAN_SECOND)

/* Two frames of the server's. */
#define SLACK (35 * G_TIME_SPAN_MILLISECOND)

static gint64
get_time (const LanesFences *self, guint64 number)
{
  return self->times[number % LANES_MAX_FENCES];
}

void
lanes_fences_send (LanesFences *self, gint64 now)
{
  /* The route may have changed. */
  if (self->answered == self->sent && now - get_time (self, self->sent) > MEMORY)
    self->round_trip = 0;
  self->times[++self->sent % LANES_MAX_FENCES] = now;
}

void
lanes_fences_answer (LanesFences *self, gint64 now)
{
  gint64 taken;

  if (self->answered == self->sent)
    return;

  taken = now - get_time (self, ++self->answered);
  if (self->round_trip == 0 || taken < self->round_trip)
    self->round_trip = MAX (taken, 1);
  self->backlog = MAX (taken - self->round_trip, 0);
}

gboolean
lanes_fences_are_congested (const LanesFences *self, gint64 now)
{
  return self->sent - self->answered >= LANES_MAX_FENCES / 2 ||
         (self->answered < self->sent &&
          now - get_time (self, self->answered + 1) > self->round_trip + MAX_BACKLOG);
}

guint64
lanes_fences_find_fresh (const LanesFences *self, gint64 now)
{
  guint64 number = self->sent + 1;

  while (number > 1 && self->sent + 1 - number < LANES_MAX_FENCES &&
         get_time (self, number - 1) >= now - self->round_trip - SLACK)
    number--;
  return number;
}
