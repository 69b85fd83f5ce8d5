#include "config.h"

#include "lanes-units.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-text.h"

typedef struct
{
  const char *spellings[6];
  guint64 factor;
} Unit;

static const Unit size_units[] = {
  { { "", "b" }, 1 },
  { { "k", "kb", "kib", "ki" }, LANES_KB },
  { { "m", "mb", "mib", "mi" }, LANES_MB },
  { { "g", "gb", "gib", "gi" }, LANES_GB },
  { { "t", "tb", "tib", "ti" }, 1024 * LANES_GB },
};

static const Unit time_units[] = {
  { { "", "s", "sec", "second", "seconds" }, 1 },
  { { "m", "min", "minute", "minutes" }, 60 },
  { { "h", "hour", "hours" }, 3600 },
  { { "d", "day", "days" }, 86400 },
};

/* 0 for anything but a positive decimal number and one of @units, of at most @limit in all. */
static guint64
parse_quantity (const char *text, const Unit *units, gsize n_units, guint64 limit)
{
  g_autofree char *lower = g_strstrip (g_ascii_strdown (text, -1));
  gsize digits = strspn (lower, "0123456789.");
  char *end;
  double number = g_ascii_strtod (lower, &end);

  if (end != lower + digits)
    return 0;
  g_strchug (end);
  for (gsize i = 0; i < n_units; i++)
    {
      double value = number * (double) units[i].factor;

      if (g_strv_contains (units[i].spellings, end) && value <= (double) limit)
        return (guint64) value;
    }
  return 0;
}

gboolean
lanes_size_parse (const char *text, guint64 *bytes, GError **error)
{
  guint64 value = parse_quantity (text, size_units, G_N_ELEMENTS (size_units), LANES_GB * LANES_MB);
  g_autofree char *shown = lanes_text_line (text, 40);

  if (value == 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("“%s” is not a size. Write one such as 512M or 1.5G."), shown);
  *bytes = value;
  return TRUE;
}

char *
lanes_size_format (guint64 bytes)
{
  if (bytes < LANES_KB)
    return g_strdup_printf (_ ("%u B"), (guint) bytes);
  if (bytes < LANES_MB)
    return g_strdup_printf (_ ("%.0f kB"), (double) bytes / LANES_KB);
  if (bytes < LANES_GB)
    return g_strdup_printf (_ ("%.0f MB"), (double) bytes / LANES_MB);
  if (bytes % LANES_GB == 0)
    return g_strdup_printf (_ ("%.0f GB"), (double) bytes / LANES_GB);
  return g_strdup_printf (_ ("%.1f GB"), (double) bytes / LANES_GB);
}

gboolean
lanes_duration_parse (const char *text, guint *seconds, GError **error)
{
  guint64 value = parse_quantity (text, time_units, G_N_ELEMENTS (time_units), G_MAXINT);
  g_autofree char *shown = lanes_text_line (text, 40);

  if (value == 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("“%s” is not a length of time. Write one such as 90s, 30m or 1h."),
                       shown);
  *seconds = (guint) value;
  return TRUE;
}

char *
lanes_time_format (gint64 time)
{
  g_autoptr (GDateTime) moment = g_date_time_new_from_unix_utc (time / G_USEC_PER_SEC);
  g_autofree char *seconds = g_date_time_format (moment, "%Y-%m-%dT%H:%M:%S");

  return g_strdup_printf ("%s.%03dZ", seconds, (int) (time % G_USEC_PER_SEC / 1000));
}
