/* Replacing a file's text whole or not at all.
 *
 * g_file_replace_contents() commits what it has written when the disk fills up. These leave the old
 * file. They write through a link and keep a file's permissions; @mode is for a new one.
 */
#pragma once

#include "lanes-fiber.h"

/* Blocks. */
gboolean lanes_replace_file (const char *path, const char *text, int mode, GError **error);

LANES_SUSPENDS gboolean lanes_await_replace_file (const char *path,
                                                  const char *text,
                                                  int mode,
                                                  GError **error);
