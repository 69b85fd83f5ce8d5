/* Deciding: pure functions from a policy and a request to allow, ask or deny. */
#pragma once

#include "lanes-policy.h"
#include "lanes-request.h"

typedef enum
{
  LANES_CAUSE_ALLOWED,     /* the site is allowed */
  LANES_CAUSE_DENIED,      /* the site is denied */
  LANES_CAUSE_SPECIAL,     /* a local or private address that is not listed */
  LANES_CAUSE_OTHER_SITES, /* the setting of that name */
  LANES_CAUSE_PRIVATE,     /* other sites could be read, if the lane held nothing private */
  LANES_CAUSE_THIRD_PARTY, /* a page's fetch from another site */
  LANES_CAUSE_BROWSER,     /* the browser's own business */
  LANES_CAUSE_RULE,        /* from here on, it is about the action and not the site */
  LANES_CAUSE_WRITES,
  LANES_CAUSE_ACTION,
  LANES_CAUSE_GRANTED, /* the person said yes */
} LanesCause;

/* What the lane's past adds to its policy. */
typedef struct
{
  gboolean site_granted;  /* the person has opened the request's destination */
  gboolean holds_private; /* files, a secret or a person's login */
} LanesStanding;

typedef struct
{
  LanesVerdict verdict;
  LanesCause cause;
  LanesClass action_class;
  const LanesRule *rule; /* for LANES_CAUSE_RULE; the policy owns it */
  gboolean new_site;     /* the destination alone would have asked too */
} LanesDecision;

LanesDecision
lanes_decide (const LanesPolicy *policy, const LanesRequest *request, LanesStanding standing);

/* For an action that is known only by its classes: a control or a command. */
LanesDecision lanes_decide_classes (const LanesPolicy *policy, LanesClasses classes);

/* For an address that the name of an allowed destination was found to have. */
LanesDecision lanes_decide_address (const LanesPolicy *policy,
                                    const LanesDestination *destination,
                                    GInetAddress *address);

/* What decided, in the words of the policy file. */
char *lanes_decision_explain (const LanesDecision *self, const LanesPolicy *policy);
