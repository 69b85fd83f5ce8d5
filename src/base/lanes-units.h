/* Sizes and times as people type and read them. Sizes are binary: 1 GB is 1024 MB. */
#pragma once

#include <glib.h>

#define LANES_KB G_GUINT64_CONSTANT (1024)
#define LANES_MB (1024 * LANES_KB)
#define LANES_GB (1024 * LANES_MB)

/* "512M", "1.5 GB", "2GiB", or a plain number of bytes. */
gboolean lanes_size_parse (const char *text, guint64 *bytes, GError **error);
char *lanes_size_format (guint64 bytes);

/* "90s", "30m", "1h", "2d", or a plain number of seconds. */
gboolean lanes_duration_parse (const char *text, guint *seconds, GError **error);

/* Microseconds since the epoch as ISO 8601 in UTC, to the millisecond. */
char *lanes_time_format (gint64 time);
