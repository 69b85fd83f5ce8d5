/* Wrapping text that a lane has written.
 *
 * Pango takes quadratic time to break a long word when it wraps at words first: a URL of 20,000
 * characters would freeze the window for a minute.
 */
#pragma once

#include <gtk/gtk.h>

/* Sets plain @text, and wraps it at words unless one of them is too long for that. */
void lanes_wrap_set_text (GtkLabel *label, const char *text);
