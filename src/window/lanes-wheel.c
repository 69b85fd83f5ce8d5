#include "config.h"

#include "lanes-wheel.h"

#include <math.h>

#define FRICTION 4.0 /* that of GTK's own scrolling */
#define LEAST_VELOCITY 2.0
#define GREATEST_VELOCITY 120.0

/* To the nearest notch, so the page is never more than half of one from the fingers. */
static int
advance (LanesWheel *self, double distance)
{
  double whole;

  /* What was left over one way must neither delay a turn the other way, nor let a trembling finger
   * throw the page to and fro. */
  if (distance * self->last < 0)
    self->unsent = 0;
  if (distance != 0)
    self->last = distance;
  self->unsent += distance;
  whole = copysign (ceil (fabs (self->unsent) - 0.5), self->unsent);
  self->unsent -= whole;
  return (int) whole;
}

int
lanes_wheel_turn (LanesWheel *self, double distance)
{
  self->velocity = 0;
  return advance (self, distance);
}

void
lanes_wheel_fling (LanesWheel *self, double velocity)
{
  self->velocity = fabs (velocity) < LEAST_VELOCITY
                       ? 0
                       : CLAMP (velocity, -GREATEST_VELOCITY, GREATEST_VELOCITY);
}

int
lanes_wheel_coast (LanesWheel *self, double seconds)
{
  double lost = self->velocity * (1 - exp (-FRICTION * seconds));

  lanes_wheel_fling (self, self->velocity - lost);
  return advance (self, lost / FRICTION);
}
