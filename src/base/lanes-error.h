/* The errors that reach a person or an agent.
 *
 * Each code is an exit code of `lanes` and survives the trip over D-Bus. A message is one or two
 * translated sentences that name the cause and the fix.
 */
#pragma once

#include <gio/gio.h>

#define LANES_ERROR (lanes_error_quark ())

typedef enum
{
  LANES_ERROR_FAILED = 1,
  LANES_ERROR_INVALID = 2,
  LANES_ERROR_DENIED = 3,
  LANES_ERROR_UNAVAILABLE = 4,
  LANES_ERROR_TIMED_OUT = 5,
} LanesError;

GQuark lanes_error_quark (void);

/* The code that stands for an error of any domain. */
LanesError lanes_error_classify (const GError *error);

gboolean lanes_error_is_cancelled (const GError *error);

/* Sets @error and returns FALSE, so that a refusal is one statement. */
gboolean lanes_fail (GError **error, LanesError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* The same for a failed system call; the text of errno follows the message. */
gboolean lanes_fail_errno (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
