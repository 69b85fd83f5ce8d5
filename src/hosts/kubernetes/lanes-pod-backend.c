#include "config.h"

#include "lanes-pod-backend.h"

#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-kubectl.h"
#include "lanes-pod-image.h"
#include "lanes-pod.h"
#include "lanes-podman.h"
#include "lanes-units.h"

#define TIER LANES_TIER_CONTAINER
#define DEFAULT_MEMORY (2 * LANES_GB)
#define DEFAULT_DISK (8 * LANES_GB)
#define DEFAULT_CPUS 2
#define DEFAULT_EXPIRY "24h"
#define DESKTOP_MEMORY (500 * LANES_MB)
#define SHELL_MEMORY (100 * LANES_MB)
#define SWEEP_INTERVAL_MS 20000

/* It covers the push, the wait for a quota or a node, and the pull. */
#define START_SECONDS 3600

static const char *const permissions[][3] = {
  { "create", "pods" },
  { "get", "pods" },
  { "list", "pods" },
  { "delete", "pods" },
  { "create", "pods", "--subresource=exec" },
  { "create", "networkpolicies" },
  { "get", "networkpolicies" },
  { "list", "networkpolicies" },
  { "delete", "networkpolicies" },
};

struct _LanesPodBackend
{
  GObject parent_instance;

  LanesHost *host;
  GHashTable *pods; /* id → LanesPod */
  GCancellable *closing;
  LanesLock pushing;
  gboolean sweeping;
};

static void lanes_pod_backend_iface_init (LanesBackendInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesPodBackend,
                               lanes_pod_backend,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (LANES_TYPE_BACKEND,
                                                      lanes_pod_backend_iface_init))

static LanesPod *
dup_pod (LanesBackend *backend, const char *id)
{
  LanesPodBackend *self = LANES_POD_BACKEND (backend);
  LanesPod *pod = g_hash_table_lookup (self->pods, id);

  if (pod == NULL)
    {
      pod = lanes_pod_new (self->host, id);
      g_signal_connect_object (pod, "waiting", G_CALLBACK (lanes_backend_emit_progress), self,
                               G_CONNECT_SWAPPED);
      g_signal_connect_object (pod, "changed", G_CALLBACK (lanes_backend_emit_reach_changed), self,
                               G_CONNECT_SWAPPED);
      g_hash_table_insert (self->pods, g_strdup (id), pod);
    }
  return g_object_ref (pod);
}

/* Removes what bears our label and is not written down. */
static LANES_SUSPENDS gboolean
sweep (LanesPodBackend *self)
{
  g_autofree char *selector = g_strconcat ("--selector=" LANES_TENANT_LABEL "=",
                                           lanes_host_get_tenant (self->host, NULL), NULL);
  g_autoptr (JsonObject) list = lanes_kubectl_run (
      self->host, LANES_ARGV ("get", "networkpolicies,pods", selector, "--output=json"), NULL, NULL,
      self->closing, NULL);
  JsonArray *items = lanes_json_get_array (list, "items");
  gboolean swept = list != NULL;

  for (guint i = 0; swept && i < lanes_json_count (items); i++)
    {
      JsonObject *metadata = lanes_json_get_object (lanes_json_object_at (items, i), "metadata");
      const char *id =
          lanes_json_get_string (lanes_json_get_object (metadata, "labels"), LANES_LANE_LABEL, "");

      if (lanes_backend_id_is_valid (id) &&
          !lanes_host_holds (self->host, LANES_HOLDING_LANE, TIER, id))
        {
          g_autoptr (LanesPod) pod = lanes_pod_new (self->host, id);

          swept = lanes_pod_remove (pod, self->closing);
        }
    }
  return swept;
}

static LANES_SUSPENDS void
keep_sweeping (LanesPodBackend *self)
{
  while (lanes_host_has_leftovers (self->host) && !g_cancellable_is_cancelled (self->closing))
    {
      guint n_lanes = lanes_host_count_holdings (self->host, LANES_HOLDING_LANE);

      if (sweep (self) && n_lanes == lanes_host_count_holdings (self->host, LANES_HOLDING_LANE))
        lanes_host_set_has_leftovers (self->host, FALSE);
      else
        lanes_sleep (SWEEP_INTERVAL_MS, self->closing, NULL);
    }
  self->sweeping = FALSE;
}

static void
begin_sweeping (LanesPodBackend *self)
{
  if (!self->sweeping)
    lanes_fiber_spawn_for (self, keep_sweeping);
  self->sweeping = TRUE;
}

/* Fills in what comes from the host's settings. */
static gboolean
begin_order (LanesPodBackend *self, LanesPodOrder *order, GError **error)
{
  *order = (LanesPodOrder){
    .tenant = lanes_host_get_tenant (self->host, error),
    .runtime_class = lanes_host_get_setting (self->host, "runtime-class"),
    .pull_secret = lanes_host_get_setting (self->host, "pull-secret"),
    .memory_request = SHELL_MEMORY,
    .memory_limit = DEFAULT_MEMORY,
    .disk = DEFAULT_DISK,
    .cpus = DEFAULT_CPUS,
  };
  return order->tenant != NULL &&
         lanes_duration_parse (lanes_host_get_setting (self->host, "expire") ?: DEFAULT_EXPIRY,
                               &order->expire_seconds, error);
}

/* A trial run finds a missing namespace or runtime class, and rules of the cluster's own. */
static LANES_SUSPENDS gboolean
check_admission (LanesPodBackend *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) spec = NULL;
  g_autoptr (JsonObject) answer = NULL;
  g_autoptr (GError) cause = NULL;
  LanesRefusal refusal;
  LanesPodOrder order;

  if (!begin_order (self, &order, error))
    return FALSE;
  order.id = "0";
  order.image = lanes_host_get_setting (self->host, "registry");
  spec = lanes_pod_spec_new (&order);
  answer = lanes_kubectl_run (
      self->host, LANES_ARGV ("create", "--dry-run=server", "--validate=false", "--filename=-"),
      spec, &refusal, cancellable, &cause);
  if (answer != NULL || refusal == LANES_REFUSAL_QUOTA)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static LANES_SUSPENDS gboolean
check_permissions (LanesPodBackend *self, GCancellable *cancellable, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (permissions); i++)
    {
      const char *const *words = permissions[i];
      g_autoptr (JsonObject) answer =
          lanes_kubectl_run (self->host, LANES_ARGV ("auth", "can-i", words[0], words[1], words[2]),
                             NULL, NULL, cancellable, NULL);

      if (answer == NULL)
        return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                           _ ("You lack a permission (%s %s%s). Ask for a role in that namespace "
                              "that can create, get, list and delete pods and networkpolicies, and "
                              "create pods/exec."),
                           words[0], words[1], words[2] != NULL ? "/exec" : "");
    }
  return TRUE;
}

static void
probe (LanesBackend *backend, GPtrArray *findings, GCancellable *cancellable)
{
  LanesPodBackend *self = LANES_POD_BACKEND (backend);
  g_autoptr (GError) error = NULL;

  begin_sweeping (self);
  if (!check_admission (self, cancellable, &error) ||
      !check_permissions (self, cancellable, &error))
    {
      lanes_findings_add (findings, "cluster", LANES_HEALTH_ERROR, error->message, NULL);
      return;
    }

  lanes_findings_add (findings, "cluster", LANES_HEALTH_OK,
                      _ ("The cluster takes a lane’s pod, and you may do all that Lanes does."),
                      NULL);
  if (lanes_host_get_setting (self->host, "accept-open-network") != NULL)
    lanes_findings_add (findings, "cluster-network", LANES_HEALTH_WARNING,
                        _ ("You have accepted that a pod may reach the network without the gate."),
                        _ ("Use a network plugin that enforces NetworkPolicy, and add the host "
                           "again without --accept-open-network."));
  else
    lanes_findings_add (findings, "cluster-network", LANES_HEALTH_OK,
                        _ ("Each pod is tested as it starts, and refused if it reaches anything."),
                        NULL);
}

static LanesPlan *
plan (LanesBackend *backend, const LanesOptions *options, GCancellable *cancellable, GError **error)
{
  LanesPodBackend *self = LANES_POD_BACKEND (backend);
  g_autoptr (LanesImage) image =
      lanes_kubectl_check (error) ? lanes_image_find (options->image, TIER, error) : NULL;
  g_autoptr (GStrvBuilder) caveats = g_strv_builder_new ();
  gboolean has_desktop = image != NULL && image->has_display && options->kind != LANES_KIND_SHELL;
  LanesPlan *result;

  if (image == NULL)
    return NULL;
  if (image->origin == LANES_ORIGIN_LANE)
    {
      lanes_fail (
          error, LANES_ERROR_DENIED,
          _ ("The image “%s” was saved from a lane and may hold logins, so it is not pushed "
             "to a registry. Run it here or on an SSH host."),
          image->name);
      return NULL;
    }

  if (lanes_host_get_setting (self->host, "accept-open-network") != NULL)
    g_strv_builder_add (caveats, _ ("May reach the network without the gate"));
  if (has_desktop)
    g_strv_builder_add (caveats, _ ("The browser’s own sandbox is off"));
  g_strv_builder_add (caveats, _ ("Files in Downloads can be run"));

  result = g_new0 (LanesPlan, 1);
  result->image = g_strdup (image->name);
  result->host = g_strdup (lanes_host_get_name (self->host));
  result->memory_limit = options->memory != 0 ? options->memory : DEFAULT_MEMORY;
  result->memory_expected = MIN (result->memory_limit, has_desktop ? DESKTOP_MEMORY : SHELL_MEMORY);
  result->start_seconds = START_SECONDS;
  result->has_guest = TRUE;
  result->caveats = g_strv_builder_end (caveats);
  return result;
}

/* Returns its tag in the registry. */
static LANES_SUSPENDS char *
provide_image (LanesPodBackend *self,
               const char *id,
               const char *name,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (LanesImage) image = lanes_image_find (name, TIER, error);
  g_autofree char *tag = image != NULL ? lanes_pod_image_dup_tag (image, error) : NULL;
  g_autofree char *text = g_strdup_printf (_ ("Pushing the image “%s” to the registry."), name);
  g_autoptr (LanesLock) lock = NULL;

  if (tag == NULL || lanes_host_holds (self->host, LANES_HOLDING_IMAGE, TIER, tag))
    return g_steal_pointer (&tag);

  /* Another lane may have pushed it meanwhile. */
  lanes_backend_emit_progress (LANES_BACKEND (self), id, text);
  if ((lock = lanes_lock_acquire (&self->pushing, cancellable, error)) != NULL &&
      (lanes_host_holds (self->host, LANES_HOLDING_IMAGE, TIER, tag) ||
       (lanes_pod_image_push (self->host, image, tag, cancellable, error) &&
        lanes_host_hold (self->host, LANES_HOLDING_IMAGE, TIER, tag, error))))
    return g_steal_pointer (&tag);
  return NULL;
}

static gboolean
start (LanesBackend *backend,
       const char *id,
       const LanesOptions *options,
       const LanesPlan *lane_plan,
       GCancellable *cancellable,
       GError **error)
{
  LanesPodBackend *self = LANES_POD_BACKEND (backend);
  g_autoptr (LanesPod) pod = dup_pod (backend, id);
  g_autofree char *reference = NULL;
  g_autofree char *tag = NULL;
  gboolean unpullable = FALSE;
  LanesPodOrder order;

  if (!begin_order (self, &order, error) ||
      !lanes_host_hold (self->host, LANES_HOLDING_LANE, TIER, id, error) ||
      (tag = provide_image (self, id, lane_plan->image, cancellable, error)) == NULL)
    return lanes_host_explain (self->host, error);

  order.id = id;
  order.image = reference = lanes_pod_image_dup_reference (self->host, tag);
  order.memory_limit = lane_plan->memory_limit;
  order.memory_request = MIN (lane_plan->memory_expected, lane_plan->memory_limit);
  order.disk = options->disk ?: order.disk;
  order.cpus = options->cpus ?: order.cpus;
  if (lanes_pod_start (pod, &order, &unpullable, cancellable, error))
    return TRUE;

  /* The registry may have dropped it. */
  if (unpullable)
    lanes_host_release (self->host, LANES_HOLDING_IMAGE, TIER, tag);
  return lanes_host_explain (self->host, error);
}

static GIOStream *
open_wire (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesPod) pod = dup_pod (backend, id);

  return lanes_line_open (LANES_LINE (pod), "open-wire", NULL, cancellable, error);
}

static gboolean
set_frozen (LanesBackend *backend,
            const char *id,
            gboolean frozen,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (LanesPod) pod = dup_pod (backend, id);

  return lanes_line_tell (LANES_LINE (pod), frozen ? "freeze" : "thaw", NULL, cancellable, error);
}

static gboolean
read_memory (LanesBackend *backend,
             const char *id,
             guint64 *bytes,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (LanesPod) pod = dup_pod (backend, id);

  return lanes_line_ask_size (LANES_LINE (pod), "read-memory", NULL, bytes, cancellable, error);
}

static char *
wait_for_exit (LanesBackend *backend, const char *id, GCancellable *cancellable)
{
  g_autoptr (LanesPod) pod = dup_pod (backend, id);

  return lanes_pod_wait_for_exit (pod, cancellable);
}

/* What cannot be removed now is swept away when the cluster is back. */
static gboolean
destroy (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  LanesPodBackend *self = LANES_POD_BACKEND (backend);
  g_autoptr (LanesPod) pod = dup_pod (backend, id);
  gboolean removed =
      !lanes_host_holds (self->host, LANES_HOLDING_LANE, TIER, id) ||
      (!lanes_host_has_just_failed (self->host) && lanes_pod_remove (pod, cancellable));

  g_hash_table_remove (self->pods, id);
  if (!removed)
    lanes_host_set_has_leftovers (self->host, TRUE);
  lanes_host_release (self->host, LANES_HOLDING_LANE, TIER, id);
  begin_sweeping (self);
  return TRUE;
}

static GStrv
list (LanesBackend *backend, GCancellable *cancellable, GError **error)
{
  return lanes_host_list_holdings (LANES_POD_BACKEND (backend)->host, LANES_HOLDING_LANE, TIER);
}

static gboolean
can_reach (LanesBackend *backend, const char *id)
{
  LanesLine *line = g_hash_table_lookup (LANES_POD_BACKEND (backend)->pods, id);

  return line == NULL || lanes_line_get_state (line) != LANES_LINE_DOWN;
}

static void
lanes_pod_backend_iface_init (LanesBackendInterface *iface)
{
  iface->probe = probe;
  iface->plan = plan;
  iface->start = start;
  iface->open_wire = open_wire;
  iface->set_frozen = set_frozen;
  iface->read_memory = read_memory;
  iface->wait_for_exit = wait_for_exit;
  iface->destroy = destroy;
  iface->list = list;
  iface->can_reach = can_reach;
}

static void
lanes_pod_backend_dispose (GObject *object)
{
  LanesPodBackend *self = LANES_POD_BACKEND (object);

  g_cancellable_cancel (self->closing);
  g_hash_table_remove_all (self->pods);
  G_OBJECT_CLASS (lanes_pod_backend_parent_class)->dispose (object);
}

static void
lanes_pod_backend_finalize (GObject *object)
{
  LanesPodBackend *self = LANES_POD_BACKEND (object);

  g_hash_table_unref (self->pods);
  g_object_unref (self->closing);
  g_object_unref (self->host);
  G_OBJECT_CLASS (lanes_pod_backend_parent_class)->finalize (object);
}

static void
lanes_pod_backend_class_init (LanesPodBackendClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = lanes_pod_backend_dispose;
  G_OBJECT_CLASS (klass)->finalize = lanes_pod_backend_finalize;
}

static void
release_pod (gpointer pod)
{
  lanes_line_close (pod);
  g_object_unref (pod);
}

static void
lanes_pod_backend_init (LanesPodBackend *self)
{
  self->pods = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release_pod);
  self->closing = g_cancellable_new ();
}

LanesBackend *
lanes_pod_backend_new (LanesHost *host)
{
  LanesPodBackend *self = g_object_new (LANES_TYPE_POD_BACKEND, NULL);

  self->host = g_object_ref (host);
  return LANES_BACKEND (self);
}
