#include "config.h"

#include "lanes-error.h"

#include <errno.h>

static const GDBusErrorEntry bus_names[] = {
  { LANES_ERROR_FAILED, APP_ID ".Error.Failed" },
  { LANES_ERROR_INVALID, APP_ID ".Error.Invalid" },
  { LANES_ERROR_DENIED, APP_ID ".Error.Denied" },
  { LANES_ERROR_UNAVAILABLE, APP_ID ".Error.Unavailable" },
  { LANES_ERROR_TIMED_OUT, APP_ID ".Error.TimedOut" },
};

GQuark
lanes_error_quark (void)
{
  static gsize quark;

  g_dbus_error_register_error_domain ("lanes-error", &quark, bus_names, G_N_ELEMENTS (bus_names));
  return (GQuark) quark;
}

LanesError
lanes_error_classify (const GError *error)
{
  if (error->domain == LANES_ERROR)
    return (LanesError) error->code;
  if (error->domain == G_OPTION_ERROR)
    return LANES_ERROR_INVALID;
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    return LANES_ERROR_TIMED_OUT;
  return LANES_ERROR_FAILED;
}

gboolean
lanes_error_is_cancelled (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

gboolean
lanes_fail (GError **error, LanesError code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (LANES_ERROR, (int) code, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
lanes_fail_errno (GError **error, const char *format, ...)
{
  int number = errno;
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number), "%s: %s", message,
               g_strerror (number));
  return FALSE;
}
