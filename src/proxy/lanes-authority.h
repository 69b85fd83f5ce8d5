/* The instance's certificate authority, which lanes trust and the host never does. */
#pragma once

#include "lanes-fiber.h"

#define LANES_TYPE_AUTHORITY (lanes_authority_get_type ())
G_DECLARE_FINAL_TYPE (LanesAuthority, lanes_authority, LANES, AUTHORITY, GObject)

/* Loads the authority from @folder, or makes one there. */
LANES_SUSPENDS LanesAuthority *lanes_authority_open (const char *folder, GError **error);

/* Its certificate, without the key. */
const char *lanes_authority_get_pem (LanesAuthority *self);
