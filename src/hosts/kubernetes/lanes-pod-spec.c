#include "config.h"

#include "lanes-pod-spec.h"

#include <glib/gi18n.h>

#include "lanes-layout.h"
#include "lanes-pod-terms.h"
#include "lanes-text.h"

#define MAX_NAME_CHARS 80
#define MAX_MESSAGE_CHARS 400
#define EXIT_CODE_KILLED 137

/* The cluster itself enforces this, whatever a lane does to the clock that runs inside it. */
#define LIFETIME_SECONDS (30 * 24 * 60 * 60)

/* clang-format off */
static const char pod_template[] =
    "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"spec\": {"
    "  \"automountServiceAccountToken\": false, \"enableServiceLinks\": false,"
    "  \"hostname\": \"" LANES_GUEST_HOSTNAME "\", \"restartPolicy\": \"Never\","
    "  \"terminationGracePeriodSeconds\": 1,"
    "  \"dnsPolicy\": \"None\", \"dnsConfig\": {\"nameservers\": [\"127.0.0.1\"]},"
    "  \"securityContext\": {\"runAsNonRoot\": true,"
    "    \"runAsUser\": " G_STRINGIFY (LANES_GUEST_UID) ","
    "    \"runAsGroup\": " G_STRINGIFY (LANES_GUEST_UID) ","
    "    \"seccompProfile\": {\"type\": \"RuntimeDefault\"}},"
    "  \"containers\": [{\"name\": \"lane\", \"workingDir\": \"/\","
    "    \"imagePullPolicy\": \"IfNotPresent\","
    "    \"env\": [{\"name\": \"HOME\", \"value\": \"" LANES_GUEST_HOME "\"},"
    "      {\"name\": \"" LANES_POD_VARIABLE "\", \"value\": \"1\"}],"
    "    \"securityContext\": {\"allowPrivilegeEscalation\": false,"
    "      \"capabilities\": {\"drop\": [\"ALL\"]}}}]}}";
/* clang-format on */

static const char policy_template[] =
    "{\"apiVersion\": \"networking.k8s.io/v1\", \"kind\": \"NetworkPolicy\","
    " \"spec\": {\"policyTypes\": [\"Ingress\", \"Egress\"], \"podSelector\": {}}}";

char *
lanes_pod_dup_name (const char *id)
{
  return g_strconcat ("lanes-", id, NULL);
}

static void
set_labels (JsonObject *labels, const LanesPodOrder *order)
{
  lanes_json_set_text (labels, LANES_TENANT_LABEL, order->tenant);
  lanes_json_set_text (labels, LANES_LANE_LABEL, order->id);
}

static JsonObject *
new_object (const char *template, const LanesPodOrder *order)
{
  JsonObject *object = lanes_json_parse_object (template, -1, NULL);
  JsonObject *metadata = lanes_json_add_object (object, "metadata");
  g_autofree char *name = lanes_pod_dup_name (order->id);

  lanes_json_set_text (metadata, "name", name);
  set_labels (lanes_json_add_object (metadata, "labels"), order);
  return object;
}

static void
set_quantity (JsonObject *object, const char *name, guint64 value)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, value);

  lanes_json_set_text (object, name, text);
}

static void
set_resources (JsonObject *resources, const LanesPodOrder *order)
{
  JsonObject *requests = lanes_json_add_object (resources, "requests");
  JsonObject *limits = lanes_json_add_object (resources, "limits");

  set_quantity (requests, "memory", order->memory_request);
  set_quantity (limits, "memory", order->memory_limit);
  lanes_json_set_text (requests, "cpu", "100m");
  set_quantity (limits, "cpu", order->cpus);
  lanes_json_set_text (requests, "ephemeral-storage", "32Mi");
  set_quantity (limits, "ephemeral-storage", order->disk);
}

JsonObject *
lanes_pod_spec_new (const LanesPodOrder *order)
{
  JsonObject *pod = new_object (pod_template, order);
  JsonObject *spec = lanes_json_get_object (pod, "spec");
  JsonObject *container = lanes_json_object_at (lanes_json_get_array (spec, "containers"), 0);
  g_autofree char *seconds = g_strdup_printf ("%u", order->expire_seconds);
  const char *const command[] = { LANES_KIT_COMMAND ("lanes-pod"), "keep", seconds, NULL };

  json_object_set_int_member (spec, "activeDeadlineSeconds", (gint64) LIFETIME_SECONDS);
  lanes_json_set_text (spec, "runtimeClassName", order->runtime_class);
  if (order->pull_secret != NULL)
    lanes_json_set_text (lanes_json_append_object (lanes_json_add_array (spec, "imagePullSecrets")),
                         "name", order->pull_secret);
  lanes_json_set_text (container, "image", order->image);
  lanes_json_set_strings (container, "command", command);
  set_resources (lanes_json_add_object (container, "resources"), order);
  return pod;
}

JsonObject *
lanes_pod_policy_new (const LanesPodOrder *order)
{
  JsonObject *policy = new_object (policy_template, order);
  JsonObject *selector =
      lanes_json_get_object (lanes_json_get_object (policy, "spec"), "podSelector");

  set_labels (lanes_json_add_object (selector, "matchLabels"), order);
  return policy;
}

static gboolean
meets (JsonObject *labels, JsonObject *expression)
{
  const char *value =
      lanes_json_get_string (labels, lanes_json_get_string (expression, "key", ""), NULL);
  const char *operator= lanes_json_get_string (expression, "operator", "");
  g_auto (GStrv) values = lanes_json_dup_strings (expression, "values");
  gboolean is_in = value != NULL && g_strv_contains ((const char *const *) values, value);

  if (g_str_equal (operator, "In"))
    return is_in;
  if (g_str_equal (operator, "NotIn"))
    return !is_in;
  if (g_str_equal (operator, "Exists"))
    return value != NULL;
  return value == NULL || !g_str_equal (operator, "DoesNotExist");
}

static gboolean
selects (JsonObject *selector, JsonObject *labels)
{
  JsonObject *wanted = lanes_json_get_object (selector, "matchLabels");
  JsonArray *expressions = lanes_json_get_array (selector, "matchExpressions");
  g_autoptr (GList) keys = wanted != NULL ? json_object_get_members (wanted) : NULL;

  for (GList *key = keys; key != NULL; key = key->next)
    if (g_strcmp0 (lanes_json_get_string (wanted, key->data, NULL),
                   lanes_json_get_string (labels, key->data, NULL)) != 0)
      return FALSE;
  for (guint i = 0; i < lanes_json_count (expressions); i++)
    if (!meets (labels, lanes_json_object_at (expressions, i)))
      return FALSE;
  return TRUE;
}

char *
lanes_pod_find_opening (JsonObject *list, JsonObject *pod)
{
  JsonArray *policies = lanes_json_get_array (list, "items");
  JsonObject *labels = lanes_json_get_object (lanes_json_get_object (pod, "metadata"), "labels");

  for (guint i = 0; i < lanes_json_count (policies); i++)
    {
      JsonObject *policy = lanes_json_object_at (policies, i);
      JsonObject *spec = lanes_json_get_object (policy, "spec");
      guint n_rules = lanes_json_count (lanes_json_get_array (spec, "egress")) +
                      lanes_json_count (lanes_json_get_array (spec, "ingress"));

      if (n_rules > 0 && selects (lanes_json_get_object (spec, "podSelector"), labels))
        return lanes_text_line (
            lanes_json_get_string (lanes_json_get_object (policy, "metadata"), "name", "?"),
            MAX_NAME_CHARS);
    }
  return NULL;
}

const char *
lanes_pod_find_addition (JsonObject *pod)
{
  static const char *const lists[] = { "volumes", "initContainers", "ephemeralContainers" };
  static const char *const switches[] = { "hostNetwork", "hostPID", "hostIPC",
                                          "automountServiceAccountToken" };
  JsonObject *spec = lanes_json_get_object (pod, "spec");

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (lanes_json_count (lanes_json_get_array (spec, lists[i])) > 0)
      return lists[i];
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    if (lanes_json_get_boolean (spec, switches[i], FALSE))
      return switches[i];
  return lanes_json_count (lanes_json_get_array (spec, "containers")) != 1 ? "containers" : NULL;
}

static gboolean
has (JsonObject *object, const char *name, const char *value)
{
  return g_str_equal (lanes_json_get_string (object, name, ""), value);
}

static char *
dup_message (JsonObject *object)
{
  return lanes_text_line (
      lanes_json_get_string (object, "message", lanes_json_get_string (object, "reason", "")),
      MAX_MESSAGE_CHARS);
}

static char *
explain_end (JsonObject *status, JsonObject *ending)
{
  int code = (int) lanes_json_get_int (ending, "exitCode", 0);
  g_autofree char *message = dup_message (status);

  if (*message != '\0')
    return g_strdup_printf (_ ("The cluster ended the pod (%s)."), message);
  if (has (ending, "reason", "OOMKilled"))
    return g_strdup (_ ("The pod ran out of memory and was killed. Give a new lane more with "
                        "--memory."));
  if (code == LANES_POD_EXIT_EXPIRED)
    return g_strdup (_ ("The pod expired, since nobody was connected to it. To keep pods for "
                        "longer, add the host with --expire."));
  if (code == EXIT_CODE_KILLED)
    return g_strdup (_ ("The pod was killed."));
  return g_strdup_printf (_ ("The pod stopped with exit code %d."), code);
}

static char *
explain_wait (JsonObject *status, JsonObject *waiting)
{
  JsonArray *conditions = lanes_json_get_array (status, "conditions");
  g_autofree char *message = NULL;

  for (guint i = 0; i < lanes_json_count (conditions); i++)
    {
      JsonObject *condition = lanes_json_object_at (conditions, i);

      if (has (condition, "type", "PodScheduled") && has (condition, "status", "False"))
        {
          message = dup_message (condition);
          return g_strdup_printf (_ ("Waiting for a node that can take the pod (%s)."), message);
        }
    }

  if (lanes_json_get_string (waiting, "message", NULL) == NULL)
    return g_strdup (_ ("The cluster is starting the pod."));
  message = dup_message (waiting);
  return g_strdup_printf (_ ("The cluster cannot start the pod yet (%s)."), message);
}

LanesPodState
lanes_pod_read_state (JsonObject *pod, char **why)
{
  JsonObject *status = lanes_json_get_object (pod, "status");
  JsonObject *state = lanes_json_get_object (
      lanes_json_object_at (lanes_json_get_array (status, "containerStatuses"), 0), "state");
  JsonObject *ending = lanes_json_get_object (state, "terminated");
  JsonObject *waiting = lanes_json_get_object (state, "waiting");

  *why = NULL;
  if (status == NULL)
    *why = g_strdup (_ ("The pod was removed from the cluster."));
  else if (ending != NULL || has (status, "phase", "Failed") || has (status, "phase", "Succeeded"))
    *why = explain_end (status, ending);
  if (*why != NULL)
    return LANES_POD_OVER;
  if (lanes_json_get_object (state, "running") != NULL)
    return LANES_POD_RUNNING;

  if (has (waiting, "reason", "ImagePullBackOff") || has (waiting, "reason", "InvalidImageName"))
    {
      g_autofree char *message = dup_message (waiting);

      *why = g_strdup_printf (_ ("The cluster could not pull the image (%s). Check that its nodes "
                                 "can reach the registry, or add the host with --pull-secret."),
                              message);
      return LANES_POD_UNPULLABLE;
    }
  *why = explain_wait (status, waiting);
  return LANES_POD_PENDING;
}
