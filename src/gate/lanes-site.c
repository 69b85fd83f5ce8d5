#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-site.h"
#include "lanes-text.h"
#include "lanes-url.h"

/* Reading a pasted address as its host would allow more than its path suggests. */
static gboolean
refuse_address (const char *text, GError **error)
{
  g_autoptr (LanesUrl) url = lanes_url_parse (text, NULL);
  g_autofree char *shown = lanes_text_line (text, 80);
  g_autofree char *site = url ? lanes_destination_to_site (&url->destination) : NULL;

  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("“%s” is more than a host. Leave out the scheme and the path, as in %s."),
                     shown, site ? site : "example.com");
}

gboolean
lanes_site_parse (LanesSite *self, const char *text, LanesSense sense, GError **error)
{
  *self = (LanesSite){ .sense = sense };

  if (strchr (text, '/') != NULL)
    return refuse_address (text, error);
  if (g_str_equal (text, "*"))
    {
      self->kind = LANES_SITE_ANY;
      return sense == LANES_SENSE_RESTRICT ||
             lanes_fail (
                 error, LANES_ERROR_INVALID,
                 _ ("“*” would allow every site. Name the sites, or use the read-web policy."));
    }
  if (!g_str_has_prefix (text, "*."))
    return lanes_destination_parse (&self->base, text, 0, error);

  self->kind = LANES_SITE_SUBDOMAINS;
  if (!lanes_destination_parse (&self->base, text + 2, 0, error))
    return FALSE;
  if (g_hostname_is_ip_address (self->base.host))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The address %s has no subdomains. Leave out the “*.”."),
                       self->base.host);
  if (sense == LANES_SENSE_PERMIT && lanes_host_get_domain (self->base.host) == NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Anyone can have a name under “%s”, so it cannot be allowed as a whole. "
                          "Name the site itself."),
                       self->base.host);
  return TRUE;
}

char *
lanes_site_to_string (const LanesSite *self)
{
  g_autofree char *base = lanes_destination_to_string (&self->base, 0);

  if (self->kind == LANES_SITE_ANY)
    return g_strdup ("*");
  return g_strconcat (self->kind == LANES_SITE_SUBDOMAINS ? "*." : "", base, NULL);
}

static gboolean
port_matches (const LanesSite *self, guint16 port)
{
  if (self->base.port != 0)
    return port == self->base.port;
  return self->sense == LANES_SENSE_RESTRICT || port == 80 || port == 443;
}

gboolean
lanes_site_matches (const LanesSite *self, const LanesDestination *destination)
{
  const char *host = destination->host;

  if (self->kind == LANES_SITE_ANY)
    return TRUE;
  if (!port_matches (self, destination->port))
    return FALSE;
  if (self->kind == LANES_SITE_HOST)
    return lanes_host_equal (host, self->base.host);

  /* A provider's own name can have a public suffix below it, and strangers below that. */
  return lanes_host_is_below (host, self->base.host) &&
         (self->sense == LANES_SENSE_RESTRICT ||
          g_strcmp0 (lanes_host_get_domain (host), lanes_host_get_domain (self->base.host)) == 0);
}

GArray *
lanes_sites_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (LanesSite));
}

const LanesSite *
lanes_sites_find (GArray *sites, const LanesDestination *destination)
{
  for (guint i = 0; i < sites->len; i++)
    if (lanes_site_matches (&g_array_index (sites, LanesSite, i), destination))
      return &g_array_index (sites, LanesSite, i);
  return NULL;
}

void
lanes_sites_add (GArray *sites, const LanesSite *site)
{
  g_array_append_vals (sites, site, 1);
}

void
lanes_sites_remove (GArray *sites, const LanesSite *site)
{
  for (guint i = sites->len; i-- > 0;)
    {
      const LanesSite *other = &g_array_index (sites, LanesSite, i);

      if (other->kind == site->kind && lanes_destination_equal (&other->base, &site->base))
        g_array_remove_index (sites, i);
    }
}
