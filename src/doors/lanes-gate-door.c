/* The owner door's side of the gate: policies, stored secrets, and each lane's sites. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-decision.h"
#include "lanes-error.h"
#include "lanes-interfaces.h"
#include "lanes-keyring.h"
#include "lanes-policy-file.h"
#include "lanes-source.h"

typedef struct
{
  const LanesOptions *options;
  LanesPolicy *policy;
} Reading;

static gboolean
read_policy_in_thread (gpointer data, GError **error)
{
  Reading *reading = data;

  reading->policy = lanes_policy_new_for_options (reading->options, error);
  return reading->policy != NULL;
}

static LANES_SUSPENDS LanesPolicy *
read_policy (LanesOwnerDoor *door, GVariant *variant, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new_from_variant (variant, error);
  g_autoptr (LanesSource) source = options != NULL && options->from != NULL
                                       ? lanes_source_open (lanes_owner_door_get_fleet (door),
                                                            options->from, LANES_SOURCE_ONCE, error)
                                       : NULL;
  Reading reading = { options };

  if (options != NULL &&
      (options->from == NULL ||
       (source != NULL && lanes_source_complete_options (source, options, error))))
    lanes_await_thread (read_policy_in_thread, &reading, error);
  return reading.policy;
}

static gboolean
describe_policies (gpointer builder, GError **error)
{
  g_auto (GStrv) names = lanes_policy_list_names ();

  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (GError) problem = NULL;
      g_autoptr (LanesPolicy) policy = lanes_policy_load (*name, &problem);

      g_variant_builder_add (
          builder, "(sss)", *name, policy ? policy->description ?: "" : problem->message,
          lanes_enum_to_nick (LANES_TYPE_TIER, policy ? policy->least_tier : LANES_TIER_CONTAINER));
    }
  return TRUE;
}

static LANES_SUSPENDS void
list_policies (LanesBusPolicies *bus,
               GDBusMethodInvocation *invocation,
               GError **error,
               LanesOwnerDoor *door)
{
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sss)"));

  if (lanes_await_thread (describe_policies, &builder, error))
    lanes_bus_policies_complete_list (bus, invocation, g_variant_builder_end (&builder));
}

LanesRequest *
lanes_imagine_request (const char *method, const char *address, const char *body, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new (body, strlen (body));
  g_auto (LanesPairs) headers = { 0 };
  LanesUrl *url;

  if (!g_regex_match_simple ("\\A[A-Za-z-]{3,20}\\z", method, 0, 0))
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("A method is one word, such as GET or POST."));
      return NULL;
    }
  if ((url = lanes_url_parse (address, error)) == NULL)
    return NULL;
  lanes_pairs_add (&headers, "Content-Type",
                   *body == '{' || *body == '[' ? "application/json"
                                                : "application/x-www-form-urlencoded");
  return lanes_request_new (method, url, &headers, bytes);
}

static LANES_SUSPENDS void
check_request (LanesBusPolicies *bus,
               GDBusMethodInvocation *invocation,
               GVariant *options,
               const char *method,
               const char *url,
               const char *body,
               GError **error,
               LanesOwnerDoor *door)
{
  g_autoptr (LanesPolicy) policy = read_policy (door, options, error);
  g_autoptr (LanesRequest) request =
      policy ? lanes_imagine_request (method, url, body, error) : NULL;
  g_autofree char *site = NULL;
  g_autofree char *rule = NULL;
  LanesDecision decision;

  if (request == NULL)
    return;
  decision =
      lanes_decide (policy, request, (LanesStanding){ .holds_private = policy->secrets->len > 0 });
  site = lanes_destination_to_site (&request->url->destination);
  rule = lanes_decision_explain (&decision, policy);
  lanes_bus_policies_complete_check (bus, invocation, lanes_verdict_names[decision.verdict], site,
                                     lanes_enum_to_nick (LANES_TYPE_CLASS, decision.action_class),
                                     rule);
}

static LANES_SUSPENDS void
list_needed_secrets (LanesBusPolicies *bus,
                     GDBusMethodInvocation *invocation,
                     GVariant *options,
                     GError **error,
                     LanesOwnerDoor *door)
{
  g_autoptr (LanesPolicy) policy = read_policy (door, options, error);
  g_autofree const char **names = NULL;

  if (policy == NULL)
    return;
  names = g_new0 (const char *, policy->secrets->len + 1);
  for (guint i = 0; i < policy->secrets->len; i++)
    names[i] = ((LanesSecretUse *) policy->secrets->pdata[i])->name;
  lanes_bus_policies_complete_list_secrets (bus, invocation, names);
}

static LANES_SUSPENDS void
store_secret (LanesBusSecrets *bus,
              GDBusMethodInvocation *invocation,
              const char *name,
              const char *value,
              GError **error,
              LanesOwnerDoor *door)
{
  if (lanes_keyring_store (name, value, error))
    lanes_bus_secrets_complete_store (bus, invocation);
}

static LANES_SUSPENDS void
list_secrets (LanesBusSecrets *bus,
              GDBusMethodInvocation *invocation,
              GError **error,
              LanesOwnerDoor *door)
{
  g_auto (GStrv) names = lanes_keyring_list (error);

  if (names != NULL)
    lanes_bus_secrets_complete_list (bus, invocation, (const char *const *) names);
}

static LANES_SUSPENDS void
remove_secret (LanesBusSecrets *bus,
               GDBusMethodInvocation *invocation,
               const char *name,
               GError **error,
               LanesOwnerDoor *door)
{
  if (lanes_keyring_remove (name, error))
    lanes_bus_secrets_complete_remove (bus, invocation);
}

static void
list_sites (LanesBusSites *bus, GDBusMethodInvocation *invocation, GError **error, LanesLane *lane)
{
  GPtrArray *uses = lanes_gate_get_site_uses (lanes_lane_get_gate (lane));
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(suub)"));

  for (guint i = 0; i < uses->len; i++)
    {
      const LanesSiteUse *use = uses->pdata[i];

      g_variant_builder_add (&builder, "(suub)", use->site, use->reached, use->blocked,
                             use->last_blocked);
    }
  lanes_bus_sites_complete_list (bus, invocation, g_variant_builder_end (&builder));
}

static LANES_SUSPENDS void
allow_site (LanesBusSites *bus,
            GDBusMethodInvocation *invocation,
            const char *site,
            GError **error,
            LanesLane *lane)
{
  if (!lanes_gate_allow (lanes_lane_get_gate (lane), site, error))
    return;
  lanes_lane_commit (lane);
  lanes_bus_sites_complete_allow (bus, invocation);
}

static LANES_SUSPENDS void
block_site (LanesBusSites *bus,
            GDBusMethodInvocation *invocation,
            const char *site,
            GError **error,
            LanesLane *lane)
{
  if (!lanes_gate_block (lanes_lane_get_gate (lane), site, error))
    return;
  lanes_lane_commit (lane);
  lanes_bus_sites_complete_block (bus, invocation);
}

static const LanesBusMethod policy_methods[] = {
  { "handle-list", G_CALLBACK (list_policies) },
  { "handle-check", G_CALLBACK (check_request) },
  { "handle-list-secrets", G_CALLBACK (list_needed_secrets) },
};

static const LanesBusMethod secret_methods[] = {
  { "handle-store", G_CALLBACK (store_secret) },
  { "handle-list", G_CALLBACK (list_secrets) },
  { "handle-remove", G_CALLBACK (remove_secret) },
};

static const LanesBusMethod site_methods[] = {
  { "handle-list", G_CALLBACK (list_sites) },
  { "handle-allow", G_CALLBACK (allow_site) },
  { "handle-block", G_CALLBACK (block_site) },
};

void
lanes_gate_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  g_autoptr (LanesBusPolicies) policies = lanes_bus_policies_skeleton_new ();
  g_autoptr (LanesBusSecrets) secrets = lanes_bus_secrets_skeleton_new ();

  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (policies), policy_methods,
                   G_N_ELEMENTS (policy_methods), G_OBJECT (door));
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (secrets), secret_methods,
                   G_N_ELEMENTS (secret_methods), G_OBJECT (door));
  lanes_bus_object_skeleton_set_policies (root, policies);
  lanes_bus_object_skeleton_set_secrets (root, secrets);
}

void
lanes_gate_door_export_lane (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane)
{
  g_autoptr (LanesBusSites) sites = lanes_bus_sites_skeleton_new ();

  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (sites), site_methods, G_N_ELEMENTS (site_methods),
                   G_OBJECT (lane));
  lanes_bus_object_skeleton_set_sites (object, sites);
}
