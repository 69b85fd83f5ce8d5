#include "lanes-repeats.h"

/* The repeats need not be in a row, so a blinking caret or a short cycle does not hide them. */
#define STUCK_AFTER_REPEATS 3

gboolean
lanes_repeats_note (LanesRepeats *self, guint action, guint sight)
{
  guint slot = self->n_steps % LANES_REPEATS_WINDOW;
  gboolean seen = FALSE;
  guint repeats = 0;

  for (guint i = 0; i < MIN (self->n_steps, LANES_REPEATS_WINDOW); i++)
    if (self->steps[i].sight == sight)
      {
        seen = TRUE;
        repeats += self->steps[i].action == action;
      }

  self->steps[slot].action = action;
  self->steps[slot].sight = sight;
  self->n_steps++;
  self->stuck = seen && (self->stuck || repeats >= STUCK_AFTER_REPEATS);
  return self->stuck;
}
