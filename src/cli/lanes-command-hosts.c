/* host add, list, check, budget and rm. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-output.h"
#include "lanes-units.h"

/* The flags of `host add` that take a value. The daemon checks them. */
static const struct
{
  const char *name;
  gboolean is_path;
  const char *placeholder;
  const char *description;
} flags[] = {
  { "budget", FALSE, N_ ("SIZE"), N_ ("SSH: the memory that its lanes share (half of its RAM)") },
  { "ssh-config", TRUE, N_ ("FILE"), N_ ("SSH: a file in place of ~/.ssh/config") },
  { "registry", FALSE, N_ ("REPOSITORY"), N_ ("Cluster: where to push images for it to pull") },
  { "pull-secret", FALSE, N_ ("NAME"), N_ ("Cluster: the Secret with which it pulls them") },
  { "runtime-class", FALSE, N_ ("NAME"), N_ ("Cluster: a RuntimeClass, for gVisor or Kata") },
  { "expire", FALSE, N_ ("TIME"), N_ ("Cluster: how long a pod outlives its link (24h)") },
  { "kubeconfig", TRUE, N_ ("FILE"), N_ ("Cluster: a file in place of your kubeconfig") },
};

static LANES_SUSPENDS LanesBusHosts *
connect_to_hosts (LanesInvocation *invocation, const GOptionEntry *entries, GError **error)
{
  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      !lanes_invocation_connect (invocation, error))
    return NULL;

  return lanes_client_check_interface (
      lanes_bus_object_peek_hosts (lanes_client_get_root (invocation->client)), error);
}

/* The daemon may have been started without these, or with others. */
static void
add_from_environment (GVariantBuilder *settings, const char *url)
{
  gboolean is_ssh = g_str_has_prefix (url, "ssh:");
  const char *value = g_getenv (is_ssh ? "SSH_AUTH_SOCK" : "KUBECONFIG");
  g_autofree char *path = NULL;

  if (value == NULL || *value == '\0' || !g_utf8_validate (value, -1, NULL))
    return;
  path = g_canonicalize_filename (value, NULL);
  g_variant_builder_add (settings, "(ss)", is_ssh ? "ssh-agent" : "kubeconfig", path);
}

static GVariant *
gather_settings (const char *url, char **values, gboolean accepts_open_network)
{
  GVariantBuilder settings = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));

  add_from_environment (&settings, url);
  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    {
      g_autofree char *value = values[i];
      g_autofree char *path =
          value != NULL && flags[i].is_path ? g_canonicalize_filename (value, NULL) : NULL;

      if (value != NULL)
        g_variant_builder_add (&settings, "(ss)", flags[i].name, path ?: value);
    }
  if (accepts_open_network)
    g_variant_builder_add (&settings, "(ss)", "accept-open-network", "yes");
  return g_variant_builder_end (&settings);
}

gboolean
lanes_command_host_add (LanesInvocation *invocation, GError **error)
{
  char *values[G_N_ELEMENTS (flags)] = { NULL };
  gboolean accepts_open_network = FALSE;
  GOptionEntry entries[G_N_ELEMENTS (flags) + 2] = {
    [G_N_ELEMENTS (flags)] = { "accept-open-network", 0, 0, G_OPTION_ARG_NONE,
                               &accepts_open_network,
                               N_ ("Cluster: run pods even if they can get past the gate") },
  };
  g_autoptr (GVariant) findings = NULL;
  LanesBusHosts *hosts;

  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    entries[i] = (GOptionEntry){ flags[i].name,       0,          0,
                                 G_OPTION_ARG_STRING, &values[i], flags[i].description,
                                 flags[i].placeholder };
  if ((hosts = connect_to_hosts (invocation, entries, error)) == NULL)
    return FALSE;

  lanes_bus_hosts_call_add (hosts, invocation->args[0], invocation->args[1],
                            gather_settings (invocation->args[1], values, accepts_open_network),
                            invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_hosts_call_add_finish (hosts, &findings, lanes_await (), error))
    return FALSE;
  lanes_print_findings (findings, invocation->json);
  return TRUE;
}

gboolean
lanes_command_host_check (LanesInvocation *invocation, GError **error)
{
  LanesBusHosts *hosts = connect_to_hosts (invocation, NULL, error);
  g_autoptr (GVariant) findings = NULL;

  if (hosts == NULL)
    return FALSE;
  lanes_bus_hosts_call_check (hosts, invocation->args[0], invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_hosts_call_check_finish (hosts, &findings, lanes_await (), error))
    return FALSE;
  if (!lanes_print_findings (findings, invocation->json))
    invocation->status = LANES_ERROR_UNAVAILABLE;
  return TRUE;
}

static void
add_row (LanesTable *table, JsonObject *host)
{
  gint64 bytes = lanes_json_get_int (host, "budget_bytes", 0);
  g_autofree char *budget = bytes > 0 ? lanes_size_format (bytes) : g_strdup ("–");
  g_autofree char *lanes = g_strdup_printf ("%d", (int) lanes_json_get_int (host, "lanes", 0));

  lanes_table_add (table, lanes_json_get_string (host, "name", ""),
                   lanes_json_get_string (host, "url", ""), lanes, budget,
                   lanes_json_get_string (host, "state", ""),
                   lanes_json_get_string (host, "problem", ""), NULL);
}

gboolean
lanes_command_host_list (LanesInvocation *invocation, GError **error)
{
  LanesBusHosts *hosts = connect_to_hosts (invocation, NULL, error);
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_autoptr (GVariant) list = NULL;
  g_autoptr (JsonNode) node = NULL;
  JsonArray *rows;

  if (hosts == NULL)
    return FALSE;
  lanes_bus_hosts_call_list (hosts, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_hosts_call_list_finish (hosts, &list, lanes_await (), error))
    return FALSE;

  node = json_gvariant_serialize (list);
  rows = json_node_get_array (node);
  if (!invocation->json && lanes_json_count (rows) == 0)
    lanes_print_note (_ ("There are no hosts. “lanes host add NAME ssh://HOST” adds one."));
  else if (!invocation->json)
    lanes_table_add (table, _ ("NAME"), _ ("ADDRESS"), _ ("LANES"), _ ("BUDGET"), _ ("STATE"),
                     NULL);

  for (guint i = 0; i < lanes_json_count (rows); i++)
    if (invocation->json)
      lanes_print_json (lanes_json_object_at (rows, i));
    else
      add_row (table, lanes_json_object_at (rows, i));
  lanes_table_print (table);
  return TRUE;
}

gboolean
lanes_command_host_budget (LanesInvocation *invocation, GError **error)
{
  LanesBusHosts *hosts = connect_to_hosts (invocation, NULL, error);
  guint64 bytes;

  if (hosts == NULL || !lanes_size_parse (invocation->args[1], &bytes, error))
    return FALSE;
  lanes_bus_hosts_call_set_budget (hosts, invocation->args[0], bytes, invocation->cancellable,
                                   LANES_AWAIT);
  return lanes_bus_hosts_call_set_budget_finish (hosts, lanes_await (), error);
}

gboolean
lanes_command_host_rm (LanesInvocation *invocation, GError **error)
{
  LanesBusHosts *hosts = connect_to_hosts (invocation, NULL, error);

  if (hosts == NULL)
    return FALSE;
  lanes_bus_hosts_call_remove (hosts, invocation->args[0], invocation->cancellable, LANES_AWAIT);
  return lanes_bus_hosts_call_remove_finish (hosts, lanes_await (), error);
}
