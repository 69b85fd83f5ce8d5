/* Pointer and keys for a browser that has no X server, sent to its front page over DevTools. */
#pragma once

#include "lanes-browser.h"

/* Ready for use when zeroed. */
typedef struct
{
  guint modifiers;
  guint buttons;
  int x;
  int y;
  guint n_clicks;
  gint64 last_press;
} LanesPageInput;

/* Bit n of @buttons is X button n + 1. */
LANES_SUSPENDS void lanes_page_input_move (LanesPageInput *self,
                                           LanesBrowser *browser,
                                           int x,
                                           int y,
                                           guint buttons,
                                           GCancellable *cancellable);

/* While a dialog is open, Enter accepts it and Escape dismisses it. */
LANES_SUSPENDS void lanes_page_input_press (LanesPageInput *self,
                                            LanesBrowser *browser,
                                            guint32 keysym,
                                            gboolean down,
                                            GCancellable *cancellable);

LANES_SUSPENDS gboolean lanes_page_input_type (LanesBrowser *browser,
                                               const char *text,
                                               GCancellable *cancellable,
                                               GError **error);
