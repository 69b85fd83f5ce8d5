/* The person's keyboard, sent to a lane while a widget has the focus.
 *
 * Keys that every layout has go as keys. All else that the person's layout or input method
 * produces goes as text, so the lane's own layout does not matter.
 *
 * Signals:
 *   "left" ()                   Ctrl and Alt were pressed and released alone: the way out
 *   "chord" ()                  lanes_keyboard_is_in_chord() may have changed
 *   "composing" (const char *)  what the input method holds and has not yet sent
 */
#pragma once

#include <gtk/gtk.h>

#include "lanes-lease.h"

#define LANES_TYPE_KEYBOARD (lanes_keyboard_get_type ())
G_DECLARE_FINAL_TYPE (LanesKeyboard, lanes_keyboard, LANES, KEYBOARD, GObject)

/* Takes the keys of @widget's window, its shortcuts included, until it is finalized. */
LanesKeyboard *lanes_keyboard_new (GtkWidget *widget, LanesLease *lease);

/* Whether Ctrl, Alt or Super is down. */
gboolean lanes_keyboard_is_in_chord (LanesKeyboard *self);

/* Where in the widget an input method should show its candidates. */
void lanes_keyboard_set_caret (LanesKeyboard *self, const GdkRectangle *caret);
