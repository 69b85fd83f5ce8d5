/* Text files as editors and spreadsheets save them, made into UTF-8 with Unix line ends. */
#pragma once

#include <glib.h>

/* @encoding may be NULL. The file must then be Unicode, or look like Western European text from
 * Windows; @guessed tells when it was read as that. Errors name the line. */
char *
lanes_encoding_decode (GBytes *bytes, const char *encoding, gboolean *guessed, GError **error);
