/* Tells when an agent is stuck: it does the same thing again and again, and sees the same again. */
#pragma once

#include <glib.h>

#define LANES_REPEATS_WINDOW 12

/* Ready for use when zeroed. */
typedef struct
{
  struct
  {
    guint action;
    guint sight;
  } steps[LANES_REPEATS_WINDOW];
  guint n_steps;
  gboolean stuck;
} LanesRepeats;

/* Takes hashes of an action and of what the agent then saw. An agent stays stuck until it sees
 * something new. */
gboolean lanes_repeats_note (LanesRepeats *self, guint action, guint sight);
