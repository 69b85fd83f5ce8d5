/* What a lane may do: a policy with all that it extends folded in, and the lane's own options. */
#pragma once

#include "lanes-json.h"
#include "lanes-options.h"
#include "lanes-pairs.h"
#include "lanes-site.h"

#define LANES_DEFAULT_POLICY "ask"

/* From the most lenient to the strictest. */
typedef enum
{
  LANES_VERDICT_ALLOW,
  LANES_VERDICT_ASK,
  LANES_VERDICT_DENY,
} LanesVerdict;

typedef enum
{
  LANES_OTHER_SITES_READ,
  LANES_OTHER_SITES_ASK,
  LANES_OTHER_SITES_DENY,
} LanesOtherSites;

typedef enum
{
  LANES_WRITES_ALLOW,
  LANES_WRITES_RISKY,
  LANES_WRITES_ASK,
  LANES_WRITES_DENY,
} LanesWrites;

/* How policy files spell each of these, ending in NULL. */
extern const char *const lanes_verdict_names[];
extern const char *const lanes_other_sites_names[];
extern const char *const lanes_writes_names[];

typedef struct
{
  char *text;   /* the method and the address, as written */
  char *method; /* NULL: any */
  LanesSite site;
  char *path;        /* “*” stands for any text, here and in the values of the fields */
  LanesPairs fields; /* all must match */
  LanesVerdict then;
  LanesClass action_class;
} LanesRule;

/* Where one secret may be filled in. */
typedef struct
{
  char *name;
  GArray *hosts;
  char *header; /* NULL: Authorization, unless there is a field */
  char *path;
  char *field;
  guint lifetime; /* seconds; 0: as long as the lane */
} LanesSecretUse;

typedef struct
{
  char host[LANES_HOST_MAX + 1];
  LanesDestination address;
} LanesMap;

typedef struct
{
  char *name;
  char *description;
  LanesTier least_tier;
  GArray *allow;
  GArray *deny;
  GArray *tunnel;
  LanesOtherSites other_sites;
  LanesWrites writes;
  LanesVerdict actions[LANES_CLASS_SHELL + 1]; /* from LANES_CLASS_PURCHASE */
  GPtrArray *rules;                            /* a policy's own come before those it extends */
  GPtrArray *secrets;
  GArray *maps;
  JsonArray *documents; /* what it was read from, in the order of applying */
} LanesPolicy;

/* One that allows nothing. */
LanesPolicy *lanes_policy_new (void);
void lanes_policy_free (LanesPolicy *self);

/* The policy that @options name, with their --allow and --map. Blocks. */
LanesPolicy *lanes_policy_new_for_options (const LanesOptions *options, GError **error);

/* Adds the --allow and --map of @options. */
gboolean lanes_policy_add_options (LanesPolicy *self, const LanesOptions *options, GError **error);

/* Where --map says that @host lives, or NULL. */
const LanesDestination *lanes_policy_find_map (const LanesPolicy *self, const char *host);

/* Whether @destination may be at a loopback, private or other special address. */
gboolean lanes_policy_admits_special (const LanesPolicy *self, const LanesDestination *destination);

void lanes_rule_free (LanesRule *self);
void lanes_secret_use_free (LanesSecretUse *self);

/* Whether @name can name a secret, and so an environment variable. */
gboolean lanes_secret_check_name (const char *name, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesPolicy, lanes_policy_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesRule, lanes_rule_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesSecretUse, lanes_secret_use_free)
