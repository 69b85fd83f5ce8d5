/* A frame on disk: gzip of a header (format, width, height; 32 bits each, little-endian) and the
 * pixels as they are in a framebuffer. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-framebuffer.h"

LANES_SUSPENDS gboolean lanes_frame_file_write (const char *path,
                                                LanesFramebuffer *frame,
                                                GError **error);
LANES_SUSPENDS LanesFramebuffer *lanes_frame_file_read (const char *path, GError **error);
