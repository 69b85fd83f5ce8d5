#include "config.h"

#include "lanes-host-address.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-host.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define KUBERNETES_SCHEME "kubernetes://"
#define MAX_LENGTH 1000
#define MAX_SHOWN 80
#define MIN_BUDGET (32 * LANES_MB)
#define MIN_EXPIRY_SECONDS 5

#define WORD "[A-Za-z0-9_][A-Za-z0-9._-]*"
#define PORT                                                                                       \
  "(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))"
#define LABEL "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"

static const char *const url_patterns[] = {
  [LANES_HOST_SSH] = "ssh://(" WORD "@)?(" WORD "|\\[[0-9A-Fa-f:.]+\\])" PORT "?/?",
  [LANES_HOST_KUBERNETES] = KUBERNETES_SCHEME "[A-Za-z0-9_][A-Za-z0-9._:/@+=-]*/" LABEL,
};

static gboolean
matches (const char *pattern, const char *text)
{
  g_autofree char *whole = g_strdup_printf ("^(%s)$", pattern);

  return strlen (text) <= MAX_LENGTH &&
         g_regex_match_simple (whole, text, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0);
}

static gboolean
is_budget (const char *value)
{
  guint64 bytes;

  return lanes_size_parse (value, &bytes, NULL) && bytes >= MIN_BUDGET && bytes <= G_MAXINT64;
}

static gboolean
is_expiry (const char *value)
{
  guint seconds;

  return lanes_duration_parse (value, &seconds, NULL) && seconds >= MIN_EXPIRY_SECONDS;
}

static gboolean
is_path (const char *value)
{
  return g_path_is_absolute (value) && strlen (value) <= MAX_LENGTH;
}

static gboolean
is_repository (const char *value)
{
  return matches ("(localhost" PORT "?|" LABEL "(\\." LABEL ")+" PORT "?|" LABEL PORT
                  ")(/[a-z0-9]+([._-]+[a-z0-9]+)*)+",
                  value);
}

static gboolean
is_object_name (const char *value)
{
  return matches (LABEL "(\\." LABEL ")*", value);
}

static gboolean
is_yes (const char *value)
{
  return g_str_equal (value, "yes");
}

typedef struct
{
  const char *name;
  LanesHostKind kind;
  gboolean (*is_valid) (const char *value);
  const char *advice;
} Setting;

static const Setting table[] = {
  { "budget", LANES_HOST_SSH, is_budget, N_ ("Write a size with its unit, such as 8G.") },
  { "ssh-config", LANES_HOST_SSH, is_path, N_ ("Give the whole path of a file.") },
  { "ssh-agent", LANES_HOST_SSH, is_path, N_ ("Give the whole path of a file.") },
  { "kubeconfig", LANES_HOST_KUBERNETES, is_path, N_ ("Give the whole path of a file.") },
  { "registry", LANES_HOST_KUBERNETES, is_repository,
    N_ ("Name a repository that you can push to and the cluster can pull from, without a tag, "
        "such as registry.example.com/me/lanes.") },
  { "pull-secret", LANES_HOST_KUBERNETES, is_object_name, N_ ("Give the name of a Secret.") },
  { "runtime-class", LANES_HOST_KUBERNETES, is_object_name,
    N_ ("Give the name of a RuntimeClass, such as gvisor.") },
  { "expire", LANES_HOST_KUBERNETES, is_expiry,
    N_ ("Write a time of 5 seconds or more, such as 12h.") },
  { "accept-open-network", LANES_HOST_KUBERNETES, is_yes, N_ ("Its only value is “yes”.") },
};

gboolean
lanes_host_check_name (const char *name, GError **error)
{
  return (lanes_name_is_valid (name) && !g_str_equal (name, LANES_HOST_ANY)) ||
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("A host’s name is 1 to 40 letters, digits, “-”, “_” and “.”, starts with a "
                        "letter or digit, and is not “any”."));
}

gboolean
lanes_host_parse_url (const char *url, LanesHostKind *kind, GError **error)
{
  for (*kind = 0; *kind < G_N_ELEMENTS (url_patterns); ++*kind)
    if (matches (url_patterns[*kind], url))
      return TRUE;

  /* It is not shown, since a password may be what is wrong with it. */
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("That is not the address of a host. Write ssh://[USER@]HOST[:PORT] or "
                        "kubernetes://CONTEXT/NAMESPACE."));
}

gboolean
lanes_host_check_setting (LanesHostKind kind, const char *name, const char *value, GError **error)
{
  g_autofree char *shown = lanes_text_line (name, MAX_SHOWN);

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    if (table[i].kind == kind && g_str_equal (table[i].name, name))
      return table[i].is_valid (value) ||
             lanes_fail (error, LANES_ERROR_INVALID, "--%s: %s", name, _ (table[i].advice));

  return lanes_fail (error, LANES_ERROR_INVALID,
                     kind == LANES_HOST_SSH
                         ? _ ("--%s does not apply to an SSH host. See “lanes host add --help”.")
                         : _ ("--%s does not apply to a cluster. See “lanes host add --help”."),
                     shown);
}

GHashTable *
lanes_host_parse_settings (LanesHostKind kind, GVariant *settings, GError **error)
{
  g_autoptr (GHashTable) values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  const char *name, *value;
  GVariantIter iter;

  g_variant_iter_init (&iter, settings);
  while (g_variant_iter_next (&iter, "(&s&s)", &name, &value))
    {
      if (!lanes_host_check_setting (kind, name, value, error))
        return NULL;
      g_hash_table_insert (values, g_strdup (name), g_strdup (value));
    }

  if (kind == LANES_HOST_KUBERNETES && !g_hash_table_contains (values, "registry"))
    {
      lanes_fail (
          error, LANES_ERROR_INVALID,
          _ ("A cluster gets its images from a registry. With --registry, name a repository "
             "that you can push to and it can pull from, such as "
             "registry.example.com/me/lanes."));
      return NULL;
    }
  return g_steal_pointer (&values);
}

char *
lanes_host_url_dup_context (const char *url)
{
  const char *start = url + strlen (KUBERNETES_SCHEME);

  return g_strndup (start, strrchr (start, '/') - start);
}

const char *
lanes_host_url_get_namespace (const char *url)
{
  return strrchr (url, '/') + 1;
}
