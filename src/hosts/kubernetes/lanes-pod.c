#include "config.h"

#include "lanes-pod.h"

#include <fcntl.h>
#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-kubectl.h"
#include "lanes-layout.h"
#include "lanes-podman.h"
#include "lanes-text.h"

#define MIN_POLL_MS 500
#define MAX_POLL_MS 10000
#define MAX_ADDRESS_CHARS 60

/* A network plugin may apply a new policy only some seconds after the pod has started. */
#define NETWORK_TRIES 6
#define NETWORK_PAUSE_MS 2000

struct _LanesPod
{
  LanesLine parent_instance;

  LanesHost *host;
  char *id;
  char *name;
  LanesCondition changed;
};

G_DEFINE_FINAL_TYPE (LanesPod, lanes_pod, LANES_TYPE_LINE)

static guint waiting_signal;

static LanesCarrier *
dial (LanesLine *line, int fd, GCancellable *cancellable, GError **error)
{
  LanesPod *self = LANES_POD (line);

  return lanes_kubectl_spawn (self->host,
                              LANES_ARGV ("exec", "--stdin", "--container=lane", self->name, "--",
                                          LANES_KIT_COMMAND ("lanes-pod"), "attach"),
                              fcntl (fd, F_DUPFD_CLOEXEC, 3), fd, error);
}

static gboolean
mend (LanesLine *line, LanesCarrier *carrier, int status, GCancellable *cancellable, GError **error)
{
  lanes_kubectl_explain (LANES_POD (line)->host, carrier, error);
  return FALSE;
}

static void
lanes_pod_finalize (GObject *object)
{
  LanesPod *self = LANES_POD (object);

  g_object_unref (self->host);
  g_free (self->id);
  g_free (self->name);
  G_OBJECT_CLASS (lanes_pod_parent_class)->finalize (object);
}

static void
lanes_pod_class_init (LanesPodClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_pod_finalize;
  LANES_LINE_CLASS (klass)->dial = dial;
  LANES_LINE_CLASS (klass)->mend = mend;

  waiting_signal = g_signal_new ("waiting", LANES_TYPE_POD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
}

static void
on_changed (LanesPod *self)
{
  if (lanes_line_get_state (LANES_LINE (self)) == LANES_LINE_UP)
    lanes_host_report (self->host, NULL);
  lanes_condition_broadcast (&self->changed);
}

static void
lanes_pod_init (LanesPod *self)
{
  g_signal_connect (self, "changed", G_CALLBACK (on_changed), NULL);
}

LanesPod *
lanes_pod_new (LanesHost *host, const char *id)
{
  LanesPod *self = g_object_new (LANES_TYPE_POD, NULL);

  self->host = g_object_ref (host);
  self->id = g_strdup (id);
  self->name = lanes_pod_dup_name (id);
  return self;
}

/* Each kubectl costs a tenth of a second of CPU, so a long wait asks less and less often. */
static LANES_SUSPENDS gboolean
pause_polling (gint64 *pause_ms, GCancellable *cancellable, GError **error)
{
  *pause_ms = CLAMP (*pause_ms * 5 / 4, MIN_POLL_MS, MAX_POLL_MS);
  return lanes_sleep (*pause_ms, cancellable, error);
}

/* Waits while the quota is used up. */
static LANES_SUSPENDS gboolean
create (LanesPod *self, JsonObject *object, GCancellable *cancellable, GError **error)
{
  gint64 pause_ms = 0;

  do
    {
      g_autoptr (GError) cause = NULL;
      LanesRefusal refusal;
      g_autoptr (JsonObject) answer =
          lanes_kubectl_run (self->host, LANES_ARGV ("create", "--validate=false", "--filename=-"),
                             object, &refusal, cancellable, &cause);

      if (answer != NULL)
        return TRUE;
      if (refusal != LANES_REFUSAL_QUOTA)
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
      g_signal_emit (self, waiting_signal, 0, self->id, cause->message);
    }
  while (pause_polling (&pause_ms, cancellable, error));
  return FALSE;
}

static LANES_SUSPENDS JsonObject *
describe (LanesPod *self, GCancellable *cancellable)
{
  return lanes_kubectl_run (
      self->host, LANES_ARGV ("get", "pod", self->name, "--ignore-not-found", "--output=json"),
      NULL, NULL, cancellable, NULL);
}

/* Returns the description of the running pod. */
static LANES_SUSPENDS JsonObject *
wait_until_running (LanesPod *self, gboolean *unpullable, GCancellable *cancellable, GError **error)
{
  gint64 pause_ms = 0;

  while (pause_polling (&pause_ms, cancellable, error))
    {
      g_autoptr (JsonObject) pod = describe (self, cancellable);
      g_autofree char *why = NULL;
      LanesPodState state = pod != NULL ? lanes_pod_read_state (pod, &why) : LANES_POD_PENDING;

      if (state == LANES_POD_RUNNING)
        return g_steal_pointer (&pod);
      if (state != LANES_POD_PENDING)
        {
          *unpullable = state == LANES_POD_UNPULLABLE;
          lanes_fail (error, LANES_ERROR_UNAVAILABLE, "%s", why);
          break;
        }
      if (why != NULL)
        g_signal_emit (self, waiting_signal, 0, self->id, why);
    }
  return NULL;
}

static LANES_SUSPENDS gboolean
check_policies (LanesPod *self, JsonObject *pod, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) list =
      lanes_kubectl_run (self->host, LANES_ARGV ("get", "networkpolicies", "--output=json"), NULL,
                         NULL, cancellable, error);
  g_autofree char *opening = lanes_pod_find_opening (list, pod);

  if (list != NULL && lanes_json_get_array (list, "items") == NULL)
    return lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("The answer of kubectl is no list of policies. Check that it prints only JSON."));
  return list != NULL &&
         (opening == NULL ||
          lanes_fail (error, LANES_ERROR_DENIED,
                      _ ("The NetworkPolicy “%s” would let the pod past the gate. Use a namespace "
                         "without it, or add the host with --accept-open-network."),
                      opening));
}

static gboolean
check_unchanged (JsonObject *pod, GError **error)
{
  const char *field = lanes_pod_find_addition (pod);

  return field == NULL ||
         lanes_fail (error, LANES_ERROR_DENIED,
                     _ ("The cluster changed the pod’s “%s”, which could give it a credential or a "
                        "way past the gate. Use a namespace whose pods are left as they are."),
                     field);
}

/* Only lanes-pod has run in the pod so far, so its word counts. */
static LANES_SUSPENDS gboolean
check_network (LanesPod *self, JsonObject *pod, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autofree char *reached = NULL;
  guint n_closed = 0;

  lanes_json_set_text (
      arguments, "node",
      lanes_json_get_string (lanes_json_get_object (pod, "status"), "hostIP", NULL));
  for (int i = 0; i < NETWORK_TRIES; i++)
    {
      g_autoptr (JsonObject) reply = NULL;

      if (!lanes_sleep (i > 0 ? NETWORK_PAUSE_MS : 0, cancellable, error) ||
          (reply = lanes_line_ask (LANES_LINE (self), "try-network", arguments, cancellable,
                                   error)) == NULL)
        return FALSE;

      /* After a way out was seen, one silence may be only a lost packet. */
      n_closed = lanes_json_get_boolean (reply, "is_closed", FALSE) ? n_closed + 1 : 0;
      if (n_closed > (reached != NULL))
        return TRUE;
      if (n_closed > 0)
        continue;
      g_free (reached);
      reached = lanes_text_line (lanes_json_get_string (reply, "reached", "?"), MAX_ADDRESS_CHARS);
    }
  return lanes_fail (
      error, LANES_ERROR_DENIED,
      _ ("The pod reached %s without passing the gate, so the cluster does not "
         "enforce its NetworkPolicy. Use a network plugin that does, or add the host "
         "with --accept-open-network."),
      reached);
}

gboolean
lanes_pod_start (LanesPod *self,
                 const LanesPodOrder *order,
                 gboolean *unpullable,
                 GCancellable *cancellable,
                 GError **error)
{
  gboolean may_be_open = lanes_host_get_setting (self->host, "accept-open-network") != NULL;
  g_autoptr (JsonObject) policy = lanes_pod_policy_new (order);
  g_autoptr (JsonObject) spec = lanes_pod_spec_new (order);
  g_autoptr (JsonObject) pod = NULL;

  return (may_be_open || check_policies (self, spec, cancellable, error)) &&
         create (self, policy, cancellable, error) && create (self, spec, cancellable, error) &&
         (pod = wait_until_running (self, unpullable, cancellable, error)) != NULL &&
         check_unchanged (pod, error) &&
         lanes_line_connect (LANES_LINE (self), cancellable, error) &&
         (may_be_open || (check_policies (self, pod, cancellable, error) &&
                          check_network (self, pod, cancellable, error)));
}

/* A line that is down may mean either a pod that is over or a broken link. The cluster knows. */
char *
lanes_pod_wait_for_exit (LanesPod *self, GCancellable *cancellable)
{
  gint64 pause_ms = 0;

  lanes_line_connect (LANES_LINE (self), cancellable, NULL);
  do
    {
      g_autoptr (JsonObject) pod = NULL;
      g_autofree char *why = NULL;

      for (; lanes_line_get_state (LANES_LINE (self)) == LANES_LINE_UP; pause_ms = 0)
        if (!lanes_condition_wait (&self->changed, cancellable, NULL))
          return NULL;

      pod = describe (self, cancellable);
      if (pod != NULL && lanes_pod_read_state (pod, &why) == LANES_POD_OVER)
        return g_steal_pointer (&why);
    }
  while (pause_polling (&pause_ms, cancellable, NULL));
  return NULL;
}

static LANES_SUSPENDS gboolean
remove_object (LanesPod *self, const char *kind, GCancellable *cancellable)
{
  g_autoptr (JsonObject) answer =
      lanes_kubectl_run (self->host, LANES_ARGV ("delete", kind, self->name, "--ignore-not-found"),
                         NULL, NULL, cancellable, NULL);

  return answer != NULL;
}

gboolean
lanes_pod_remove (LanesPod *self, GCancellable *cancellable)
{
  lanes_line_close (LANES_LINE (self));
  return remove_object (self, "pod", cancellable) &&
         remove_object (self, "networkpolicy", cancellable);
}
