#include "config.h"

#include "lanes-apt.h"

#include "lanes-podman.h"
#include "lanes-process.h"

/* An address goes into the image, where agents read it, so it must hold no password. */
static gboolean
is_public_mirror (const char *address)
{
  return g_regex_match_simple ("^https?://[^@[:space:]]+$", address, 0, 0);
}

static char *
find_mirror (const char *const *targets, const char *label)
{
  for (gsize i = 0; targets[i] != NULL; i++)
    {
      g_auto (GStrv) fields = g_strsplit (targets[i], "\t", 2);

      if (g_strv_length (fields) == 2 && g_str_equal (fields[0], label) &&
          is_public_mirror (fields[1]))
        return g_strdup (fields[1]);
    }
  return NULL;
}

static void
add_source (GStrvBuilder *sources, const char *mirror, const char *release, const char *suffix)
{
  g_autofree char *line = g_strdup_printf ("deb %s %s%s main", mirror, release, suffix);

  g_strv_builder_add (sources, line);
}

GStrv
lanes_apt_choose_sources (const char *targets, const char *release)
{
  g_auto (GStrv) lines = g_strsplit (targets, "\n", -1);
  g_autofree char *mirror = find_mirror ((const char *const *) lines, "Debian");
  g_autofree char *security = find_mirror ((const char *const *) lines, "Debian-Security");
  g_autoptr (GStrvBuilder) sources = g_strv_builder_new ();

  if (mirror != NULL)
    add_source (sources, mirror, release, "");
  if (mirror != NULL && security != NULL && !g_str_equal (release, "sid") &&
      !g_str_equal (release, "unstable"))
    add_source (sources, security, release, "-security");
  return g_strv_builder_end (sources);
}

GStrv
lanes_apt_find_sources (const char *release, GCancellable *cancellable)
{
  g_autofree char *targets = lanes_process_run (
      NULL, LANES_ARGV ("apt-get", "indextargets", "--format", "$(LABEL)\t$(REPO_URI)"),
      cancellable, NULL);

  return lanes_apt_choose_sources (targets != NULL ? targets : "", release);
}

char *
lanes_apt_dup_proxy_settings (GCancellable *cancellable)
{
  static const char *const variables[] = { "http_proxy", "https_proxy", "no_proxy" };
  g_autofree char *configured =
      lanes_process_run (NULL,
                         LANES_ARGV ("apt-config", "shell", "http_proxy", "Acquire::http::Proxy",
                                     "https_proxy", "Acquire::https::Proxy"),
                         cancellable, NULL);
  GString *settings = g_string_new (configured);

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    {
      const char *value = g_getenv (variables[i]);
      g_autofree char *quoted = value != NULL ? g_shell_quote (value) : NULL;

      if (quoted != NULL)
        g_string_append_printf (settings, "%s=%s\n", variables[i], quoted);
      g_string_append_printf (settings, "export %s\n", variables[i]);
    }
  return g_string_free (settings, FALSE);
}
