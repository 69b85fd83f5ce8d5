#include "config.h"

#include <arpa/inet.h>
#include <glib/gi18n.h>
#include <idn2.h>
#include <libpsl.h>

#include "lanes-destination.h"
#include "lanes-error.h"
#include "lanes-text.h"

#define MAX_TEXT 1024
#define MAX_LABEL 63

typedef struct
{
  guint8 prefix[12];
  guint bits;
} Range;

static const Range special_v4[] = {
  { { 0 }, 8 },
  { { 10 }, 8 },
  { { 100, 64 }, 10 },
  { { 127 }, 8 },
  { { 169, 254 }, 16 },
  { { 172, 16 }, 12 },
  { { 192, 0, 0 }, 24 },
  { { 192, 0, 2 }, 24 },
  { { 192, 88, 99 }, 24 },
  { { 192, 168 }, 16 },
  { { 198, 18 }, 15 },
  { { 198, 51, 100 }, 24 },
  { { 203, 0, 113 }, 24 },
  { { 224 }, 3 },
  { { 168, 63, 129, 16 }, 32 }, /* Azure's host agent */
};

static const Range global_v6 = { { 0x20 }, 3 };
static const Range special_v6[] = {
  { { 0x20, 0x01 }, 23 },             /* protocols, among them Teredo */
  { { 0x20, 0x01, 0x0d, 0xb8 }, 32 }, /* documentation */
  { { 0x20, 0x02 }, 16 },             /* 6to4 */
  { { 0x3f, 0xff }, 20 },             /* documentation */
};
static const Range mapped_v6 = { { [10] = 0xff, 0xff }, 96 };
static const Range nat64_v6 = { { 0x00, 0x64, 0xff, 0x9b }, 96 };

static gboolean
in_ranges (const guint8 *bytes, const Range *ranges, gsize n_ranges)
{
  for (const Range *range = ranges; range < ranges + n_ranges; range++)
    {
      guint whole = range->bits / 8;
      guint rest = range->bits % 8;

      if (memcmp (bytes, range->prefix, whole) == 0 &&
          (rest == 0 || (bytes[whole] ^ range->prefix[whole]) >> (8 - rest) == 0))
        return TRUE;
    }
  return FALSE;
}

gboolean
lanes_address_is_public (GInetAddress *address)
{
  const guint8 *bytes = g_inet_address_to_bytes (address);

  if (g_inet_address_get_family (address) == G_SOCKET_FAMILY_IPV6)
    {
      if (!in_ranges (bytes, &mapped_v6, 1) && !in_ranges (bytes, &nat64_v6, 1))
        return in_ranges (bytes, &global_v6, 1) &&
               !in_ranges (bytes, special_v6, G_N_ELEMENTS (special_v6));
      bytes += 12;
    }
  return !in_ranges (bytes, special_v4, G_N_ELEMENTS (special_v4));
}

static gboolean
parse_ipv6 (char *host, const char *text)
{
  guint8 bytes[16];

  if (inet_pton (AF_INET6, text, bytes) != 1)
    return FALSE;
  if (in_ranges (bytes, &mapped_v6, 1))
    return inet_ntop (AF_INET, bytes + 12, host, LANES_HOST_MAX) != NULL;
  return inet_ntop (AF_INET6, bytes, host, LANES_HOST_MAX) != NULL;
}

/* Browsers and resolvers read such a name as an IPv4 address: decimal, octal or hexadecimal. */
static gboolean
ends_in_number (const char *name)
{
  const char *dot = strrchr (name, '.');
  const char *last = dot ? dot + 1 : name;

  if (g_str_has_prefix (last, "0x"))
    return last[2 + strspn (last + 2, "0123456789abcdef")] == '\0';
  return last[strspn (last, "0123456789")] == '\0';
}

static gboolean
has_valid_labels (const char *name)
{
  for (;; name++)
    {
      gsize length = strspn (name, "abcdefghijklmnopqrstuvwxyz0123456789-_");

      if (length == 0 || length > MAX_LABEL)
        return FALSE;
      name += length;
      if (*name != '.')
        return *name == '\0';
    }
}

static char *
to_ascii (const char *text)
{
  char *encoded = NULL;
  char *name;

  if (g_str_is_ascii (text))
    return g_ascii_strdown (text, -1);
  /* GLib's own conversion is IDNA 2003, which disagrees with browsers about “ß”. */
  if (!g_utf8_validate (text, -1, NULL) ||
      idn2_to_ascii_8z (text, &encoded, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK)
    return NULL;
  name = g_ascii_strdown (encoded, -1);
  idn2_free (encoded);
  return name;
}

static gboolean
parse_name (char *host, const char *text)
{
  g_autofree char *name = to_ascii (text);
  struct in_addr address;

  if (name == NULL)
    return FALSE;
  if (g_str_has_suffix (name, "."))
    name[strlen (name) - 1] = '\0';
  if (!has_valid_labels (name))
    return FALSE;
  if (ends_in_number (name))
    return inet_aton (name, &address) && inet_ntop (AF_INET, &address, host, LANES_HOST_MAX);
  return g_strlcpy (host, name, LANES_HOST_MAX + 1) <= LANES_HOST_MAX;
}

static gboolean
parse_host_and_port (LanesDestination *self, char *text)
{
  char *colon = strrchr (text, ':');
  guint64 port;

  if (colon != NULL && strchr (colon, ']') == NULL)
    {
      if (!g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXUINT16, &port, NULL))
        return FALSE;
      self->port = port;
      *colon = '\0';
    }
  if (text[0] != '[' || !g_str_has_suffix (text, "]"))
    return parse_name (self->host, text);
  text[strlen (text) - 1] = '\0';
  return parse_ipv6 (self->host, text + 1);
}

gboolean
lanes_destination_parse (LanesDestination *self,
                         const char *text,
                         guint16 default_port,
                         GError **error)
{
  g_autofree char *copy = g_strndup (text, MAX_TEXT);
  g_autofree char *shown = NULL;

  *self = (LanesDestination){ .port = default_port };
  if (strlen (copy) < MAX_TEXT && parse_host_and_port (self, copy))
    return TRUE;

  shown = lanes_text_line (text, 80);
  return lanes_fail (
      error, LANES_ERROR_INVALID,
      _ ("“%s” is not a host. Write it like example.com, localhost:3000 or [::1]:3000."), shown);
}

char *
lanes_destination_to_string (const LanesDestination *self, guint16 default_port)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, strchr (self->host, ':') ? "[%s]" : "%s", self->host);
  if (self->port != default_port)
    g_string_append_printf (text, ":%u", self->port);
  return g_string_free (text, FALSE);
}

char *
lanes_destination_to_site (const LanesDestination *self)
{
  return lanes_destination_to_string (self, self->port == 80 ? 80 : 443);
}

gboolean
lanes_destination_equal (const LanesDestination *a, const LanesDestination *b)
{
  return a->port == b->port && lanes_host_equal (a->host, b->host);
}

gboolean
lanes_host_is_localhost (const char *host)
{
  return g_str_equal (host, "localhost") || g_str_equal (host, "127.0.0.1") ||
         g_str_equal (host, "::1");
}

gboolean
lanes_host_equal (const char *a, const char *b)
{
  return g_str_equal (a, b) || (lanes_host_is_localhost (a) && lanes_host_is_localhost (b));
}

gboolean
lanes_host_is_below (const char *host, const char *parent)
{
  return strlen (host) > strlen (parent) && g_str_has_suffix (host, parent) &&
         host[strlen (host) - strlen (parent) - 1] == '.';
}

gboolean
lanes_host_is_special (const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  if (address != NULL)
    return !lanes_address_is_public (address);
  return g_str_equal (host, "localhost") || lanes_host_is_below (host, "localhost");
}

const char *
lanes_host_get_domain (const char *host)
{
  static const psl_ctx_t *suffixes;

  if (g_once_init_enter (&suffixes))
    g_once_init_leave (&suffixes, psl_latest (NULL));
  return g_hostname_is_ip_address (host) ? NULL : psl_registrable_domain (suffixes, host);
}
