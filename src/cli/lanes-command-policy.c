/* policy check, policy list, sites, allow and block. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-output.h"

static LanesBusPolicies *
get_policies (LanesInvocation *invocation)
{
  return lanes_bus_object_peek_policies (lanes_client_get_root (invocation->client));
}

static gboolean
add_options (LanesOptions *options, const char *name, GStrv values, GError **error)
{
  for (char **value = values; value != NULL && *value != NULL; value++)
    if (!lanes_options_set (options, name, *value, error))
      return FALSE;
  return TRUE;
}

static LANES_SUSPENDS gboolean
print_verdict (LanesInvocation *invocation,
               const LanesOptions *options,
               const char *method,
               const char *body,
               GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autofree char *verdict = NULL;
  g_autofree char *site = NULL;
  g_autofree char *action_class = NULL;
  g_autofree char *rule = NULL;

  lanes_bus_policies_call_check (get_policies (invocation), lanes_options_to_variant (options),
                                 method, invocation->args[1], body, invocation->cancellable,
                                 LANES_AWAIT);
  if (!lanes_bus_policies_call_check_finish (get_policies (invocation), &verdict, &site,
                                             &action_class, &rule, lanes_await (), error))
    return FALSE;

  lanes_json_set_text (object, "verdict", verdict);
  lanes_json_set_text (object, "host", site);
  lanes_json_set_text (object, "class", action_class);
  lanes_json_set_text (object, "rule", rule);
  if (invocation->json)
    lanes_print_json (object);
  else
    lanes_print ("%s %s (%s)", verdict, site, rule);
  return TRUE;
}

gboolean
lanes_command_policy_check (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autofree char *method = NULL;
  g_autofree char *body = NULL;
  g_auto (GStrv) allow = NULL;
  g_auto (GStrv) map = NULL;
  const GOptionEntry entries[] = {
    { "method", 0, 0, G_OPTION_ARG_FILENAME, &method,
      N_ ("The request’s method (GET, or POST with --data)"), N_ ("METHOD") },
    { "data", 0, 0, G_OPTION_ARG_FILENAME, &body, N_ ("The request’s body: form fields or JSON"),
      N_ ("TEXT") },
    { "allow", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &allow, N_ ("Allow a destination"), N_ ("HOST") },
    { "map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &map, N_ ("Say where a name lives"),
      N_ ("HOST=ADDRESS:PORT") },
    G_OPTION_ENTRY_NULL,
  };

  return lanes_invocation_parse (invocation, entries, NULL, error) &&
         lanes_options_set (options, "policy", invocation->args[0], error) &&
         add_options (options, "allow", allow, error) && add_options (options, "map", map, error) &&
         lanes_invocation_connect (invocation, error) &&
         print_verdict (invocation, options, method ?: (body ? "POST" : "GET"), body ?: "", error);
}

gboolean
lanes_command_policy_list (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_autoptr (GVariant) policies = NULL;
  const char *name, *description, *least_tier;
  GVariantIter iter;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !lanes_invocation_connect (invocation, error))
    return FALSE;
  lanes_bus_policies_call_list (get_policies (invocation), invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_policies_call_list_finish (get_policies (invocation), &policies, lanes_await (),
                                            error))
    return FALSE;

  g_variant_iter_init (&iter, policies);
  while (g_variant_iter_next (&iter, "(&s&s&s)", &name, &description, &least_tier))
    {
      g_autoptr (JsonObject) object = json_object_new ();

      lanes_json_set_text (object, "name", name);
      lanes_json_set_text (object, "description", description);
      lanes_json_set_text (object, "least_tier", least_tier);
      if (invocation->json)
        lanes_print_json (object);
      else
        lanes_table_add (table, name, description, NULL);
    }
  lanes_table_print (table);
  return TRUE;
}

static LANES_SUSPENDS LanesBusSites *
dup_sites (LanesInvocation *invocation, GError **error)
{
  if (!lanes_invocation_parse (invocation, NULL, NULL, error))
    return NULL;
  return lanes_invocation_dup_interface (invocation, "Sites", error);
}

static void
print_site (LanesInvocation *invocation, LanesTable *table, GVariant *row)
{
  g_autoptr (JsonObject) object = json_object_new ();
  char reached_text[16], denied_text[16];
  guint reached, denied;
  gboolean blocked;
  const char *site;

  g_variant_get (row, "(&suub)", &site, &reached, &denied, &blocked);
  lanes_json_set_text (object, "host", site);
  json_object_set_int_member (object, "reached", reached);
  json_object_set_int_member (object, "denied", denied);
  json_object_set_boolean_member (object, "blocked", blocked);
  g_snprintf (reached_text, sizeof reached_text, "%u", reached);
  g_snprintf (denied_text, sizeof denied_text, "%u", denied);
  if (invocation->json)
    lanes_print_json (object);
  else
    lanes_table_add (table, site, reached_text, denied_text, blocked ? _ ("blocked") : "", NULL);
}

gboolean
lanes_command_sites (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusSites) sites = dup_sites (invocation, error);
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_autoptr (GVariant) rows = NULL;

  if (sites == NULL)
    return FALSE;
  lanes_bus_sites_call_list (sites, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_sites_call_list_finish (sites, &rows, lanes_await (), error))
    return FALSE;

  if (!invocation->json && g_variant_n_children (rows) == 0)
    lanes_print_note (_ ("%s has not tried to reach any site."), invocation->args[0]);
  else if (!invocation->json)
    lanes_table_add (table, _ ("SITE"), _ ("REACHED"), _ ("DENIED"), "", NULL);
  for (gsize i = 0; i < g_variant_n_children (rows); i++)
    {
      g_autoptr (GVariant) row = g_variant_get_child_value (rows, i);

      print_site (invocation, table, row);
    }
  lanes_table_print (table);
  return TRUE;
}

gboolean
lanes_command_allow (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusSites) sites = dup_sites (invocation, error);

  if (sites == NULL)
    return FALSE;
  lanes_bus_sites_call_allow (sites, invocation->args[1], invocation->cancellable, LANES_AWAIT);
  return lanes_bus_sites_call_allow_finish (sites, lanes_await (), error);
}

gboolean
lanes_command_block (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusSites) sites = dup_sites (invocation, error);

  if (sites == NULL)
    return FALSE;
  lanes_bus_sites_call_block (sites, invocation->args[1], invocation->cancellable, LANES_AWAIT);
  return lanes_bus_sites_call_block_finish (sites, lanes_await (), error);
}
