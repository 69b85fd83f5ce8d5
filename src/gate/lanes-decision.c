#include "config.h"

#include <glib/gi18n.h>

#include "lanes-decision.h"

/* A request that falls into several classes is shown as the first of them. */
static const LanesClass by_weight[] = {
  LANES_CLASS_PAYMENT, LANES_CLASS_PURCHASE, LANES_CLASS_DELETE, LANES_CLASS_RUN_DOWNLOAD,
  LANES_CLASS_UPLOAD,  LANES_CLASS_SEND,     LANES_CLASS_SHELL,
};

static LanesDecision
about_site (LanesVerdict verdict, LanesCause cause)
{
  return (LanesDecision){ verdict, cause, LANES_CLASS_DESTINATION };
}

/* A field that is absent is empty. Of one that is repeated, the server may take any value. */
static gboolean
field_matches (const LanesPair *wanted, const LanesPairs *fields, gboolean restricts)
{
  guint seen = 0;
  guint matched = 0;

  LANES_PAIRS_FOREACH (field, fields)
    {
      g_autofree char *value = NULL;

      if ((restricts ? g_ascii_strcasecmp : g_strcmp0) (field->name, wanted->name) != 0)
        continue;
      value = g_strdup (field->value);
      seen++;
      matched +=
          lanes_glob_matches (wanted->value, restricts ? g_strstrip (value) : value, restricts);
    }
  if (seen == 0)
    return *wanted->value == '\0';
  return restricts ? matched > 0 : matched == seen;
}

static gboolean
fields_match (const LanesRule *rule, const LanesForm *form, gboolean restricts)
{
  if (rule->fields.length > 0 && form->incomplete)
    return restricts;
  for (guint i = 0; i < rule->fields.length; i++)
    if (!field_matches (&rule->fields.items[i], &form->fields, restricts))
      return FALSE;
  return TRUE;
}

/* A rule that asks or denies matches if any reading of the request does. */
static gboolean
restriction_matches (const LanesRule *rule, const LanesRequest *request)
{
  if (lanes_request_is_tunnel (request))
    return TRUE;
  if (rule->method != NULL && !lanes_request_may_mean (request, rule->method) &&
      !(g_str_equal (rule->method, "GET") && g_str_equal (request->method, "HEAD")))
    return FALSE;
  return lanes_request_path_may_match (request, rule->path) &&
         fields_match (rule, &request->form, TRUE);
}

/* A rule that allows matches only if every reading does. */
static gboolean
permission_matches (const LanesRule *rule, const LanesRequest *request)
{
  if (lanes_request_is_tunnel (request))
    return FALSE;
  if (rule->method != NULL && (!g_str_equal (rule->method, request->method) || request->websocket ||
                               lanes_request_overrides_method (request)))
    return FALSE;
  return lanes_request_path_surely_matches (request, rule->path) &&
         fields_match (rule, &request->form, FALSE);
}

/* Any rule that denies, or else the first that matches. */
static const LanesRule *
find_rule (const LanesPolicy *policy, const LanesRequest *request)
{
  const LanesRule *first = NULL;

  for (guint i = 0; i < policy->rules->len; i++)
    {
      const LanesRule *rule = policy->rules->pdata[i];

      if (!lanes_site_matches (&rule->site, &request->url->destination) ||
          !(rule->then == LANES_VERDICT_ALLOW ? permission_matches : restriction_matches) (rule,
                                                                                           request))
        continue;
      if (rule->then == LANES_VERDICT_DENY)
        return rule;
      first = first ?: rule;
    }
  return first;
}

static LanesDecision
decide_site (const LanesPolicy *policy,
             const LanesRequest *request,
             const LanesRule *rule,
             LanesStanding standing)
{
  const LanesDestination *destination = &request->url->destination;
  gboolean permitted = rule != NULL && rule->then == LANES_VERDICT_ALLOW;
  gboolean is_read =
      permitted || (!lanes_request_is_write (request) && !g_str_equal (request->method, "OPTIONS"));

  if (lanes_sites_find (policy->deny, destination))
    return about_site (LANES_VERDICT_DENY, LANES_CAUSE_DENIED);
  if (lanes_host_is_special (destination->host) &&
      !lanes_policy_admits_special (policy, destination))
    return about_site (LANES_VERDICT_DENY, LANES_CAUSE_SPECIAL);
  if (standing.site_granted || lanes_sites_find (policy->allow, destination) ||
      lanes_sites_find (policy->tunnel, destination) ||
      (permitted && rule->site.kind != LANES_SITE_ANY))
    return about_site (LANES_VERDICT_ALLOW, LANES_CAUSE_ALLOWED);

  if (request->sender == LANES_SENDER_BROWSER)
    return about_site (LANES_VERDICT_DENY, LANES_CAUSE_BROWSER);
  if (policy->other_sites == LANES_OTHER_SITES_DENY)
    return about_site (LANES_VERDICT_DENY, LANES_CAUSE_OTHER_SITES);
  is_read = is_read && policy->other_sites == LANES_OTHER_SITES_READ;
  if (is_read && !standing.holds_private)
    return about_site (LANES_VERDICT_ALLOW, LANES_CAUSE_OTHER_SITES);
  if (request->sender == LANES_SENDER_PAGE || request->sender == LANES_SENDER_FRAME)
    return about_site (LANES_VERDICT_DENY, LANES_CAUSE_THIRD_PARTY);
  return about_site (LANES_VERDICT_ASK, is_read ? LANES_CAUSE_PRIVATE : LANES_CAUSE_OTHER_SITES);
}

LanesDecision
lanes_decide_classes (const LanesPolicy *policy, LanesClasses classes)
{
  LanesDecision decision = { LANES_VERDICT_ALLOW, LANES_CAUSE_ALLOWED, LANES_CLASS_WRITE };

  for (gsize i = 0; i < G_N_ELEMENTS (by_weight); i++)
    {
      LanesClass action_class = by_weight[i];
      LanesVerdict verdict = policy->actions[action_class];

      if (verdict == LANES_VERDICT_ASK && policy->writes == LANES_WRITES_ALLOW &&
          action_class < LANES_CLASS_RUN_DOWNLOAD)
        continue;
      if ((classes & LANES_CLASS_BIT (action_class)) && verdict > decision.verdict)
        decision = (LanesDecision){ verdict, LANES_CAUSE_ACTION, action_class };
    }
  return decision;
}

static LanesDecision
decide_action (const LanesPolicy *policy, const LanesRequest *request, const LanesRule *rule)
{
  LanesDecision decision = lanes_decide_classes (policy, request->classes);
  LanesVerdict of_writes = LANES_VERDICT_ALLOW;

  if (lanes_request_is_write (request) && policy->writes >= LANES_WRITES_ASK)
    of_writes = policy->writes == LANES_WRITES_ASK ? LANES_VERDICT_ASK : LANES_VERDICT_DENY;
  if (of_writes > decision.verdict)
    decision = (LanesDecision){ of_writes, LANES_CAUSE_WRITES, decision.action_class };
  if (rule == NULL)
    return decision;

  if (rule->action_class != LANES_CLASS_WRITE)
    {
      decision.action_class = rule->action_class;
      if (rule->then == LANES_VERDICT_ASK &&
          policy->actions[rule->action_class] == LANES_VERDICT_DENY)
        return (LanesDecision){ LANES_VERDICT_DENY, LANES_CAUSE_ACTION, rule->action_class };
    }
  return (LanesDecision){ rule->then, LANES_CAUSE_RULE, decision.action_class, rule };
}

LanesDecision
lanes_decide (const LanesPolicy *policy, const LanesRequest *request, LanesStanding standing)
{
  const LanesRule *rule = find_rule (policy, request);
  LanesDecision site = decide_site (policy, request, rule, standing);
  LanesDecision action;

  if (site.verdict == LANES_VERDICT_DENY ||
      (lanes_request_is_tunnel (request) &&
       lanes_sites_find (policy->tunnel, &request->url->destination)))
    return site;

  action = decide_action (policy, request, rule);
  if (action.verdict == LANES_VERDICT_ALLOW && (rule == NULL || site.verdict == LANES_VERDICT_ASK))
    return site;
  if (action.verdict == LANES_VERDICT_ASK && request->sender == LANES_SENDER_BROWSER)
    return about_site (LANES_VERDICT_DENY, LANES_CAUSE_BROWSER);
  action.new_site = site.verdict == LANES_VERDICT_ASK;
  return action;
}

LanesDecision
lanes_decide_address (const LanesPolicy *policy,
                      const LanesDestination *destination,
                      GInetAddress *address)
{
  g_autofree char *text = g_inet_address_to_string (address);
  g_autofree char *bracketed = g_strdup_printf (strchr (text, ':') ? "[%s]" : "%s", text);
  LanesDestination found;

  if (!lanes_destination_parse (&found, bracketed, destination->port, NULL) ||
      lanes_sites_find (policy->deny, &found))
    return about_site (LANES_VERDICT_DENY, LANES_CAUSE_DENIED);
  if (!lanes_address_is_public (address) && !lanes_policy_admits_special (policy, destination))
    return about_site (LANES_VERDICT_DENY, LANES_CAUSE_SPECIAL);
  return about_site (LANES_VERDICT_ALLOW, LANES_CAUSE_ALLOWED);
}

char *
lanes_decision_explain (const LanesDecision *self, const LanesPolicy *policy)
{
  switch (self->cause)
    {
    case LANES_CAUSE_ALLOWED:
      return g_strdup (_ ("the site is allowed"));
    case LANES_CAUSE_DENIED:
      return g_strdup (_ ("the site is blocked"));
    case LANES_CAUSE_SPECIAL:
      return g_strdup (_ ("a local or private address must be allowed by host and port"));
    case LANES_CAUSE_OTHER_SITES:
      return g_strdup_printf ("other_sites: %s", lanes_other_sites_names[policy->other_sites]);
    case LANES_CAUSE_PRIVATE:
      return g_strdup (_ ("other_sites: read, but the lane holds files, a secret or a login"));
    case LANES_CAUSE_THIRD_PARTY:
      return g_strdup (_ ("a page’s own request to a site that is not allowed"));
    case LANES_CAUSE_BROWSER:
      return g_strdup (_ ("the browser’s own background request"));
    case LANES_CAUSE_GRANTED:
      return g_strdup (_ ("the person allowed it"));
    case LANES_CAUSE_RULE:
      return g_strdup_printf ("rules: %s", self->rule->text);
    case LANES_CAUSE_WRITES:
      return g_strdup_printf ("writes: %s", lanes_writes_names[policy->writes]);
    case LANES_CAUSE_ACTION:
      return g_strdup_printf ("actions.%s: %s",
                              lanes_enum_to_nick (LANES_TYPE_CLASS, self->action_class),
                              lanes_verdict_names[policy->actions[self->action_class]]);
    }
  g_return_val_if_reached (NULL);
}
