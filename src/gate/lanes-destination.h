/* Where a request goes: a host and a port, in one canonical spelling.
 *
 * A destination is parsed once. The gate decides on that value, and the proxy connects to it and
 * writes it out again, so no two parts can read the same text differently. Nothing here does I/O.
 */
#pragma once

#include <gio/gio.h>

#define LANES_HOST_MAX 253

typedef struct
{
  char host[LANES_HOST_MAX + 1]; /* lower-case ASCII without a final dot, or an IP address */
  guint16 port;                  /* 0 if none was given and there was no default */
} LanesDestination;

/* HOST or HOST:PORT, with an IPv6 address in brackets. */
gboolean lanes_destination_parse (LanesDestination *self,
                                  const char *text,
                                  guint16 default_port,
                                  GError **error);

/* HOST:PORT, or HOST alone if the port is @default_port. */
char *lanes_destination_to_string (const LanesDestination *self, guint16 default_port);

/* The same, leaving out ports 80 and 443: the name under which people allow a site. */
char *lanes_destination_to_site (const LanesDestination *self);

gboolean lanes_destination_equal (const LanesDestination *a, const LanesDestination *b);

/* localhost, 127.0.0.1 and ::1 are one host: the machine that Lanes runs on. */
gboolean lanes_host_is_localhost (const char *host);
gboolean lanes_host_equal (const char *a, const char *b);
gboolean lanes_host_is_below (const char *host, const char *parent);

/* Whether the host is known to be special without looking it up. */
gboolean lanes_host_is_special (const char *host);

/* The registrable part of @host, which points into it. NULL for a public suffix or an address. */
const char *lanes_host_get_domain (const char *host);

/* FALSE for loopback, private, link-local, multicast and every other special range. */
gboolean lanes_address_is_public (GInetAddress *address);
