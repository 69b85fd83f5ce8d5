/* What a person may say of a host: its address and its settings. Nothing here does I/O.
 *
 * These become arguments of ssh, kubectl and podman, so none can begin with a dash.
 */
#pragma once

#include <glib.h>

typedef enum
{
  LANES_HOST_SSH,
  LANES_HOST_KUBERNETES,
} LanesHostKind;

gboolean lanes_host_check_name (const char *name, GError **error);
gboolean lanes_host_parse_url (const char *url, LanesHostKind *kind, GError **error);
gboolean
lanes_host_check_setting (LanesHostKind kind, const char *name, const char *value, GError **error);

/* The a(ss) @settings as a table of strings, if they are all that such a host needs and no more. */
GHashTable *lanes_host_parse_settings (LanesHostKind kind, GVariant *settings, GError **error);

/* The two parts of a valid kubernetes:// address. */
char *lanes_host_url_dup_context (const char *url);
const char *lanes_host_url_get_namespace (const char *url);
