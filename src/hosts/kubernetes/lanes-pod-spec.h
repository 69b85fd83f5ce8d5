/* What Lanes asks of a cluster, and what it makes of the answers. Nothing here does I/O. */
#pragma once

#include "lanes-json.h"

#define LANES_TENANT_LABEL "io.github.agentlanes/tenant"
#define LANES_LANE_LABEL "io.github.agentlanes/lane"

typedef struct
{
  const char *tenant;
  const char *id;
  const char *image;
  const char *runtime_class; /* these two may be NULL */
  const char *pull_secret;
  guint64 memory_request;
  guint64 memory_limit;
  guint64 disk;
  guint cpus;
  guint expire_seconds;
} LanesPodOrder;

typedef enum
{
  LANES_POD_PENDING,
  LANES_POD_RUNNING,
  LANES_POD_UNPULLABLE,
  LANES_POD_OVER,
} LanesPodState;

/* Of a lane's pod, and of its policy. */
char *lanes_pod_dup_name (const char *id);

/* A pod that meets the restricted Pod Security profile, and the NetworkPolicy that denies it all.
 */
JsonObject *lanes_pod_spec_new (const LanesPodOrder *order);
JsonObject *lanes_pod_policy_new (const LanesPodOrder *order);

/* Policies add up. The name of one in @list that may allow @pod some traffic, or NULL. */
char *lanes_pod_find_opening (JsonObject *list, JsonObject *pod);

/* A cluster's webhooks may change a pod. The name of a field that now gives it more, or NULL. */
const char *lanes_pod_find_addition (JsonObject *pod);

/* @pod is empty if there is none. @why gets what it waits for or why it is over, or NULL. */
LanesPodState lanes_pod_read_state (JsonObject *pod, char **why);
