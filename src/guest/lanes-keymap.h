/* Plans how to type text on an X keyboard, without touching one.
 *
 * A character that the layout lacks borrows one of the printing keys for the length of a batch.
 * Spare keycodes would not do: there are few, and Chromium takes many of them for media keys.
 */
#pragma once

#include <glib.h>

#define LANES_N_KEYCODES 256
#define LANES_MAX_STROKES 256

/* The keysym of each keycode, without and with Shift. */
typedef struct
{
  guint32 keysyms[LANES_N_KEYCODES][2];
} LanesKeymap;

typedef struct
{
  guint8 keycode;
  gboolean shifted;
} LanesStroke;

typedef struct
{
  LanesKeymap borrowed; /* the keysyms that a key must have, or zeros for its own */
  LanesStroke strokes[LANES_MAX_STROKES];
  guint n_strokes;
} LanesBatch;

/* Refuses control characters other than line breaks and tabs. */
gboolean lanes_keymap_check_text (const char *text, GError **error);

/* The key that gives @keysym without Shift, or 0. */
guint8 lanes_keymap_find_key (const LanesKeymap *self, guint32 keysym);

/* Fills @batch from the start of @text, and returns the rest. A batch ends after Return or Tab,
 * which may move the focus to another program. */
const char *lanes_keymap_plan (const LanesKeymap *self, const char *text, LanesBatch *batch);
