/* Turns the fine movement of a touchpad or a free wheel into the notches that VNC can carry.
 *
 * One axis, as a plain struct that is ready when zeroed. Distances are in notches.
 */
#pragma once

#include <glib.h>

typedef struct
{
  double unsent;
  double last;     /* the last distance, for its direction */
  double velocity; /* a second, while it coasts */
} LanesWheel;

/* Each returns the whole notches to send now, negative for backward. Turning stops a coast. */
int lanes_wheel_turn (LanesWheel *self, double distance);
int lanes_wheel_coast (LanesWheel *self, double seconds);

/* The fingers have left the touchpad at @velocity. */
void lanes_wheel_fling (LanesWheel *self, double velocity);
