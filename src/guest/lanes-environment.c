#include "config.h"

#include "lanes-environment.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

static const char *const proxy_variables[] = { "http_proxy", "https_proxy", "HTTP_PROXY",
                                               "HTTPS_PROXY" };

/* Each of these replaces its programs' list of authorities. */
static const char *const bundle_variables[] = {
  "SSL_CERT_FILE",      "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
  "REQUESTS_CA_BUNDLE", "PIP_CERT",       "CARGO_HTTP_CAINFO",
};

/* Hosts that the gate tunnels unread show their real certificates. */
static const char *const system_bundles[] = {
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/cert.pem",
};

static const struct
{
  const char *name;
  const char *value;
} defaults[] = {
  { "PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" },
  { "LANG", "C.UTF-8" },
  { "NODE_USE_ENV_PROXY", "1" },
};

/* The lane's localhost is its own. Ports of the host's are listened on there. */
#define LOCAL_HOSTS "localhost,.localhost,127.0.0.1,::1,0.0.0.0"

LanesEnvironment *
lanes_environment_new (const char *folder, const char *const *inherited)
{
  LanesEnvironment *self = g_new0 (LanesEnvironment, 1);

  self->folder = g_strdup (folder);
  self->home = g_strdup (g_get_home_dir ());
  self->downloads = g_build_filename (self->home, "Downloads", NULL);
  self->variables = g_strdupv ((GStrv) inherited);
  for (gsize i = 0; i < G_N_ELEMENTS (defaults); i++)
    self->variables =
        g_environ_setenv (self->variables, defaults[i].name, defaults[i].value, FALSE);
  return self;
}

void
lanes_environment_free (LanesEnvironment *self)
{
  g_free (self->folder);
  g_free (self->home);
  g_free (self->downloads);
  g_free (self->authority);
  g_strfreev (self->variables);
  g_strfreev (self->extra_variables);
  g_free (self);
}

const char *
lanes_environment_get (LanesEnvironment *self, const char *name)
{
  return g_environ_getenv (self->variables, name);
}

void
lanes_environment_set (LanesEnvironment *self, const char *name, const char *value)
{
  self->variables = g_environ_setenv (self->variables, name, value, TRUE);
}

char *
lanes_environment_path (LanesEnvironment *self, const char *name)
{
  return g_build_filename (self->folder, name, NULL);
}

const char *
lanes_environment_get_config (const char *name)
{
  g_autofree char *path = g_strconcat ("/io/github/agentlanes/Lanes/guest/config/", name, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, 0, NULL);

  /* Uncompressed resources are static, and end with a zero. */
  return g_bytes_get_data (bytes, NULL);
}

/* Writes the guest's file @name, and points @variable, unless that is NULL, at it. */
static gboolean
write_file (LanesEnvironment *self,
            const char *name,
            const char *text,
            const char *variable,
            GError **error)
{
  g_autofree char *path = lanes_environment_path (self, name);

  if (variable)
    lanes_environment_set (self, variable, path);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, error);
}

static gboolean
trust_authority (LanesEnvironment *self, GError **error)
{
  g_autofree char *path = lanes_environment_path (self, "authorities.pem");
  g_autofree char *system = NULL;
  g_autofree char *bundle = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (system_bundles) && !system; i++)
    g_file_get_contents (system_bundles[i], &system, NULL, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (bundle_variables); i++)
    lanes_environment_set (self, bundle_variables[i], path);

  bundle = g_strconcat (self->authority, "\n", system, NULL);
  return write_file (self, "authorities.pem", bundle, NULL, error) &&
         write_file (self, "gate.pem", self->authority, "NODE_EXTRA_CA_CERTS", error);
}

static gboolean
write_openbox_config (LanesEnvironment *self, GError **error)
{
  g_autofree char *menu = lanes_environment_path (self, "menu.xml");
  g_autofree char *escaped = g_markup_escape_text (menu, -1);
  g_autoptr (GString) config = g_string_new (lanes_environment_get_config ("openbox.xml"));

  g_string_replace (config, "@MENU@", escaped, 1);
  return write_file (self, "openbox.xml", config->str, NULL, error) &&
         write_file (self, "menu.xml", lanes_environment_get_config ("menu.xml"), NULL, error);
}

gboolean
lanes_environment_prepare (LanesEnvironment *self,
                           const char *authority,
                           guint16 proxy_port,
                           GError **error)
{
  g_autofree char *proxy = g_strdup_printf ("http://127.0.0.1:%u", proxy_port);

  if (g_mkdir_with_parents (self->downloads, 0755) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s in the lane"), self->downloads);

  self->proxy_port = proxy_port;
  g_free (self->authority);
  self->authority = g_strdup (authority);

  for (gsize i = 0; i < G_N_ELEMENTS (proxy_variables); i++)
    lanes_environment_set (self, proxy_variables[i], proxy);
  lanes_environment_set (self, "no_proxy", LOCAL_HOSTS);
  lanes_environment_set (self, "NO_PROXY", LOCAL_HOSTS);
  lanes_environment_set (self, "HOME", self->home);
  lanes_environment_set (self, "XDG_RUNTIME_DIR", self->folder);

  return write_openbox_config (self, error) && trust_authority (self, error) &&
         write_file (self, "xterm.resources", lanes_environment_get_config ("xterm.resources"),
                     "XENVIRONMENT", error);
}

GSubprocessLauncher *
lanes_environment_create_launcher (LanesEnvironment *self)
{
  GSubprocessLauncher *launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);

  g_subprocess_launcher_set_environ (launcher, self->variables);
  g_subprocess_launcher_set_cwd (launcher, self->home);
  for (GStrv variable = self->extra_variables; variable && *variable; variable++)
    {
      g_auto (GStrv) pair = g_strsplit (*variable, "=", 2);

      if (pair[0] && pair[1])
        g_subprocess_launcher_setenv (launcher, pair[0], pair[1], TRUE);
    }
  return launcher;
}
