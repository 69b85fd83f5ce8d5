/* The instance's certificate authority, which lanes trust and the host never does. */
#pragma once

#include <gnutls/gnutls.h>

#include "lanes-fiber.h"

#define LANES_TYPE_AUTHORITY (lanes_authority_get_type ())
G_DECLARE_FINAL_TYPE (LanesAuthority, lanes_authority, LANES, AUTHORITY, GObject)

/* Loads the authority from @folder, or makes one there. */
LANES_SUSPENDS LanesAuthority *lanes_authority_open (const char *folder, GError **error);

/* Its certificate, without the key. */
const char *lanes_authority_get_pem (LanesAuthority *self);

/* What a server needs to appear as @host. The caller frees it. */
gnutls_certificate_credentials_t
lanes_authority_issue (LanesAuthority *self, const char *host, GError **error);

/* The authorities that the host trusts, for checking real servers. This one is not among them. */
gnutls_certificate_credentials_t lanes_authority_get_system_trust (LanesAuthority *self);
