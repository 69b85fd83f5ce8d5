/* Text from a lane, a page or a model, made fit to show. Markup is the caller's to escape. */
#pragma once

#include <glib.h>

/* One line of valid UTF-8, of at most @max_chars characters, with an ellipsis where it was cut.
 * Control, invisible and direction-changing characters become U+FFFD. NULL gives "". */
char *lanes_text_line (const char *text, gsize max_chars);

/* The same, keeping line breaks and tabs. */
char *lanes_text_block (const char *text, gsize max_chars);

/* Up to three of @words that @typed may be a misspelling of, joined by commas, or NULL. */
char *lanes_text_suggest (const char *typed, const char *const *words);

/* Whether @character can move a cursor, hide text or change its direction. */
gboolean lanes_text_is_unsafe (gunichar character);
