/* What the pointer and key tools are made of. */
#pragma once

#include "lanes-keys.h"
#include "lanes-tool.h"

#define LANES_MAX_COORDINATE 100000

/* Rows of a table of parameters. */
/* clang-format off */
#define LANES_POINT_PARAMETERS(presence) \
  { "x", LANES_VALUE_INTEGER, presence, "Pixels from the left.", -LANES_MAX_COORDINATE, LANES_MAX_COORDINATE }, \
  { "y", LANES_VALUE_INTEGER, presence, "Pixels from the top.", -LANES_MAX_COORDINATE, LANES_MAX_COORDINATE }
#define LANES_MODIFIERS_PARAMETER \
  { "modifiers", LANES_VALUE_TEXTS, LANES_OPTIONAL, "Keys to hold meanwhile: ctrl, shift, alt or super.", 0, LANES_CHORD_MAX_KEYS }
/* clang-format on */

/* The place on the screen that the arguments x and y name. */
gboolean lanes_gesture_get_point (LanesCall *call, LanesPoint *point, GError **error);

gboolean lanes_gesture_get_modifiers (LanesCall *call, LanesChord *modifiers, GError **error);

/* A tool's check step. */
gboolean lanes_gesture_check_modifiers (LanesCall *call, GError **error);

void lanes_gesture_hold (LanesCall *call, const LanesChord *chord);
void lanes_gesture_release (LanesCall *call, const LanesChord *chord);

/* Moves the pointer with @buttons held, and shows that to the person. */
void lanes_gesture_move (LanesCall *call, LanesPoint point, guint buttons);

/* Presses and releases the X button @button. */
void lanes_gesture_tap (LanesCall *call, LanesPoint point, guint button);
