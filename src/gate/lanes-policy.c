#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-policy-file.h"
#include "lanes-text.h"

const char *const lanes_verdict_names[] = { "allow", "ask", "deny", NULL };
const char *const lanes_other_sites_names[] = { "read", "ask", "deny", NULL };
const char *const lanes_writes_names[] = { "allow", "risky", "ask", "deny", NULL };

void
lanes_rule_free (LanesRule *self)
{
  g_free (self->text);
  g_free (self->method);
  g_free (self->path);
  lanes_pairs_clear (&self->fields);
  g_free (self);
}

void
lanes_secret_use_free (LanesSecretUse *self)
{
  g_free (self->name);
  g_clear_pointer (&self->hosts, g_array_unref);
  g_free (self->header);
  g_free (self->path);
  g_free (self->field);
  g_free (self);
}

gboolean
lanes_secret_check_name (const char *name, GError **error)
{
  g_autofree char *shown = lanes_text_line (name, 80);

  return g_regex_match_simple ("\\A[A-Za-z_][A-Za-z0-9_]{0,63}\\z", name, G_REGEX_RAW, 0) ||
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("“%s” cannot name a secret. Use up to 64 letters, digits and “_”, as in "
                        "FORGE_TOKEN."),
                     shown);
}

LanesPolicy *
lanes_policy_new (void)
{
  LanesPolicy *self = g_new0 (LanesPolicy, 1);

  self->allow = lanes_sites_new ();
  self->deny = lanes_sites_new ();
  self->tunnel = lanes_sites_new ();
  self->other_sites = LANES_OTHER_SITES_DENY;
  self->writes = LANES_WRITES_DENY;
  for (gsize i = 0; i < G_N_ELEMENTS (self->actions); i++)
    self->actions[i] = LANES_VERDICT_DENY;
  self->rules = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_rule_free);
  self->secrets = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_secret_use_free);
  self->maps = g_array_new (FALSE, FALSE, sizeof (LanesMap));
  self->documents = json_array_new ();
  return self;
}

void
lanes_policy_free (LanesPolicy *self)
{
  g_free (self->name);
  g_free (self->description);
  g_array_unref (self->allow);
  g_array_unref (self->deny);
  g_array_unref (self->tunnel);
  g_ptr_array_unref (self->rules);
  g_ptr_array_unref (self->secrets);
  g_array_unref (self->maps);
  json_array_unref (self->documents);
  g_free (self);
}

static gboolean
add_map (LanesPolicy *self, const char *text, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (text, "=", 2);
  g_autofree char *shown = lanes_text_line (text, 80);
  LanesDestination name;
  LanesMap map;

  if (g_strv_length (sides) != 2 || !lanes_destination_parse (&name, sides[0], 0, NULL) ||
      name.port != 0 || !lanes_destination_parse (&map.address, sides[1], 0, NULL) ||
      map.address.port == 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("“%s” is not HOST=ADDRESS:PORT, as in shop.test=127.0.0.1:8000."), shown);
  if (lanes_policy_find_map (self, name.host) != NULL)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("%s is mapped twice. Keep one of them."),
                       name.host);
  g_strlcpy (map.host, name.host, sizeof map.host);
  g_array_append_val (self->maps, map);
  return TRUE;
}

gboolean
lanes_policy_add_options (LanesPolicy *self, const LanesOptions *options, GError **error)
{
  LanesSite site;

  for (char **text = options->allow; *text != NULL; text++)
    {
      if (!lanes_site_parse (&site, *text, LANES_SENSE_PERMIT, error))
        return FALSE;
      lanes_sites_add (self->allow, &site);
    }
  for (char **text = options->map; *text != NULL; text++)
    if (!add_map (self, *text, error))
      return FALSE;
  return TRUE;
}

LanesPolicy *
lanes_policy_new_for_options (const LanesOptions *options, GError **error)
{
  g_autoptr (LanesPolicy) self = lanes_policy_load (options->policy ?: LANES_DEFAULT_POLICY, error);

  return self != NULL && lanes_policy_add_options (self, options, error) ? g_steal_pointer (&self)
                                                                         : NULL;
}

const LanesDestination *
lanes_policy_find_map (const LanesPolicy *self, const char *host)
{
  for (guint i = 0; i < self->maps->len; i++)
    if (g_str_equal (g_array_index (self->maps, LanesMap, i).host, host))
      return &g_array_index (self->maps, LanesMap, i).address;
  return NULL;
}

/* Whoever owns a name can point it anywhere, so a name must come with its port to count. */
static gboolean
lists_exactly (GArray *sites, const LanesDestination *destination)
{
  for (guint i = 0; i < sites->len; i++)
    {
      const LanesSite *site = &g_array_index (sites, LanesSite, i);

      if (site->kind == LANES_SITE_HOST && lanes_site_matches (site, destination) &&
          (site->base.port != 0 || lanes_host_is_special (site->base.host)))
        return TRUE;
    }
  return FALSE;
}

gboolean
lanes_policy_admits_special (const LanesPolicy *self, const LanesDestination *destination)
{
  return lanes_policy_find_map (self, destination->host) ||
         lists_exactly (self->allow, destination) || lists_exactly (self->tunnel, destination);
}
