/* The fences that are on their way to a far server, and what their timing says of the link. They
 * are numbered from 1 and answered in order. Nothing here does I/O. Times are in microseconds.
 */
#pragma once

#include <glib.h>

#define LANES_MAX_FENCES 128

/* Ready for use when zeroed. */
typedef struct
{
  guint64 sent;
  guint64 answered;
  gint64 round_trip; /* the shortest since the last pause; 0 before the first answer */
  gint64 backlog;    /* how much longer than that the last answer took */
  gint64 times[LANES_MAX_FENCES];
} LanesFences;

void lanes_fences_send (LanesFences *self, gint64 now);

/* One that was never sent is ignored. */
void lanes_fences_answer (LanesFences *self, gint64 now);

/* Whether the link already holds all that it can carry, so that asking for more only adds delay. */
gboolean lanes_fences_are_congested (const LanesFences *self, gint64 now);

/* The first fence whose answer shows the screen as late as it can be known at @now. Over a clear
 * link that one was sent a round trip ago; behind a backlog it may be yet to be sent. */
guint64 lanes_fences_find_fresh (const LanesFences *self, gint64 now);
