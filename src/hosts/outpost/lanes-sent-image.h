/* The daemon's images in this machine's catalogue. One is listed first, so that lanes can be
 * planned, and gets its files when the first lane starts. It replaces the last that had its name
 * there.
 */
#pragma once

#include "lanes-anchor.h"

/* The name here of the "image" with the "image_id" that @arguments give. */
char *lanes_sent_image_dup_name (JsonObject *arguments);

LANES_SUSPENDS gboolean lanes_sent_image_announce (LanesErrand *errand, GError **error);

/* Takes @part, which is "files" or a boot file and has @size bytes, from standard input. */
LANES_SUSPENDS gboolean lanes_sent_image_receive (const char *id,
                                                  const char *part,
                                                  guint64 size,
                                                  GError **error);
