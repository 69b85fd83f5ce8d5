/* Key names and the US layout, as pure functions. Keys are X keysyms. */
#pragma once

#include <glib.h>

#define LANES_CHORD_MAX_KEYS 8

/* Keys that are pressed in order, and released in reverse. */
typedef struct
{
  guint32 keys[LANES_CHORD_MAX_KEYS];
  guint n_keys;
} LanesChord;

/* What Shift must be for a keysym on a US keyboard. */
typedef enum
{
  LANES_SHIFT_EITHER, /* not a character of that layout */
  LANES_SHIFT_UP,
  LANES_SHIFT_DOWN,
} LanesShift;

/* Reads chords such as "ctrl+shift+t", with spaces between them, into an array of LanesChord. */
GArray *lanes_keys_parse (const char *text, GError **error);

/* Adds the modifiers that @text names, such as "ctrl+shift", to @chord. */
gboolean lanes_keys_parse_modifiers (const char *text, LanesChord *chord, GError **error);

/* The guint32 keysyms that type @text. A character that a US keyboard lacks is an error. */
GArray *lanes_keys_for_text (const char *text, GError **error);

LanesShift lanes_key_get_shift (guint32 keysym);

/* The character that @keysym types if a US keyboard lacks it, or else 0. */
gunichar lanes_key_get_foreign_character (guint32 keysym);

gboolean lanes_key_is_shift (guint32 keysym);

/* Control, Alt, Super and their like, which make a shortcut of a character. */
gboolean lanes_key_is_shortcut_modifier (guint32 keysym);
