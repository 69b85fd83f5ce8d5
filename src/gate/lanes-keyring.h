/* The secrets that the person has stored for this instance, in the desktop's keyring.
 *
 * Where there is no keyring, every call fails with LANES_ERROR_UNAVAILABLE.
 */
#pragma once

#include "lanes-fiber.h"

LANES_SUSPENDS gboolean lanes_keyring_store (const char *name, const char *value, GError **error);

/* NULL without an error if there is no such secret. */
LANES_SUSPENDS char *lanes_keyring_lookup (const char *name, GError **error);

LANES_SUSPENDS gboolean lanes_keyring_remove (const char *name, GError **error);

/* The names, sorted. */
LANES_SUSPENDS GStrv lanes_keyring_list (GError **error);
