#include "config.h"

#include "lanes-container-backend.h"

#include "lanes-bundle.h"
#include "lanes-condition.h"
#include "lanes-container.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-image.h"
#include "lanes-kit-archive.h"
#include "lanes-lane-folder.h"
#include "lanes-layout.h"
#include "lanes-paths.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-units.h"
#include "lanes-watchdog.h"

#include <glib/gi18n.h>

#define DEFAULT_MEMORY (2 * LANES_GB)
#define START_SECONDS 180
#define PARENT_PATIENCE_MS 3000
#define PARENT_INTERVAL_MS 50

/* The same for every container. The image decides none of it. */
static const char *const walls[] = {
  "--network=none",
  "--no-hosts",
  "--http-proxy=false",
  ("--hostname=" LANES_GUEST_HOSTNAME),
  "--pid=private",
  "--ipc=private",
  "--uts=private",
  "--cgroupns=private",
  ("--user=" LANES_GUEST_USER),
  "--cap-drop=all",
  "--cap-add=SYS_CHROOT", /* Chromium's own sandbox needs it */
  "--security-opt=no-new-privileges",
  "--image-volume=ignore",
  "--health-cmd=none", /* after --no-healthcheck, podman 5.4 refuses every update */
  "--health-interval=disable",
  "--systemd=false",
  "--sdnotify=ignore",
  "--log-driver=none",
  "--pull=never",
  "--init",
  "--entrypoint=",
  "--workdir=/",
  ("--env=HOME=" LANES_GUEST_HOME),
  NULL,
};

static const guint64 expected_memory[] = {
  [LANES_KIND_DESKTOP] = 400 * LANES_MB,
  [LANES_KIND_BROWSER] = 400 * LANES_MB,
  [LANES_KIND_SHELL] = 100 * LANES_MB,
};

struct _LanesContainerBackend
{
  GObject parent_instance;

  GHashTable *containers; /* id → LanesContainer */
};

static void lanes_container_backend_iface_init (LanesBackendInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesContainerBackend,
                               lanes_container_backend,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (LANES_TYPE_BACKEND,
                                                      lanes_container_backend_iface_init))

char *
lanes_container_backend_dup_name (const char *id)
{
  return g_strdup_printf ("lanes-%s-%s", lanes_instance_name (), id);
}

static char *
dup_parked_folder (const char *id)
{
  return lanes_lane_folder_path (LANES_TIER_CONTAINER, id, "parked");
}

static void
on_breach (LanesContainer *container,
           const char *text,
           LanesBreach breach,
           LanesContainerBackend *self)
{
  GHashTableIter iter;
  gpointer id;
  gpointer value;

  g_hash_table_iter_init (&iter, self->containers);
  while (g_hash_table_iter_next (&iter, &id, &value))
    if (value == container)
      {
        lanes_backend_emit_breach (LANES_BACKEND (self), id, text, breach);
        return;
      }
}

static void
release_container (gpointer container)
{
  lanes_container_detach (container);
  g_object_unref (container);
}

/* Attaches on first use, which is also how the lanes of an earlier daemon are taken up. */
static LanesContainer *
dup_container (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  LanesContainerBackend *self = LANES_CONTAINER_BACKEND (backend);
  LanesContainer *container = g_hash_table_lookup (self->containers, id);
  g_autofree char *name = NULL;
  g_autofree char *parked = NULL;
  LanesContainerHost host;
  LanesCaps caps;

  if (container != NULL)
    return g_object_ref (container);

  name = lanes_container_backend_dup_name (id);
  if (!lanes_container_host_get (&host, cancellable, error) || !lanes_caps_load (&caps, id, error))
    return NULL;
  container = lanes_container_attach (name, &caps, &host, cancellable, error);
  if (container == NULL)
    return NULL;

  /* From now on the container has the lane's files, and a bundle would only grow stale. */
  parked = dup_parked_folder (id);
  lanes_bundle_remove (parked, NULL);

  if (g_hash_table_contains (self->containers, id))
    release_container (container);
  else
    {
      g_signal_connect_object (container, "breach", G_CALLBACK (on_breach), self, 0);
      g_hash_table_insert (self->containers, g_strdup (id), container);
    }
  return g_object_ref (g_hash_table_lookup (self->containers, id));
}

static void
probe (LanesBackend *backend, GPtrArray *findings, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesImage) image = lanes_image_find (NULL, LANES_TIER_CONTAINER, &error);

  lanes_podman_probe (findings, cancellable);
  if (image != NULL)
    lanes_findings_add (findings, "image", LANES_HEALTH_OK, _ ("The default image is built."),
                        NULL);
  else
    lanes_findings_add (findings, "image", LANES_HEALTH_ERROR, error->message, NULL);

  if (lanes_podman_prepare (cancellable, NULL))
    lanes_container_host_probe (findings, cancellable);
}

static LanesPlan *
plan (LanesBackend *backend, const LanesOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) caveats = g_strv_builder_new ();
  g_autoptr (LanesImage) image = NULL;
  LanesContainerHost host;
  LanesPlan *result;

  if (!lanes_container_host_get (&host, cancellable, error))
    return NULL;
  image = lanes_image_find (options->image, LANES_TIER_CONTAINER, error);
  if (image == NULL)
    return NULL;

  /* What holds for every container on this host is for `lanes doctor` to say. */
  if (options->cpus != 0 && !host.caps_cpu)
    g_strv_builder_add (caveats, _ ("The CPU cap is kept by stopping the lane now and then"));

  result = g_new0 (LanesPlan, 1);
  result->image = g_strdup (image->name);
  result->memory_limit = options->memory != 0 ? options->memory : DEFAULT_MEMORY;
  result->memory_expected = MIN (
      result->memory_limit, expected_memory[image->has_display ? options->kind : LANES_KIND_SHELL]);
  result->start_seconds = START_SECONDS;
  result->has_guest = TRUE;
  result->caveats = g_strv_builder_end (caveats);
  return result;
}

static gboolean
create_container (const char *name,
                  const char *reference,
                  const LanesCaps *caps,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_auto (GStrv) arguments = NULL;
  LanesContainerHost host;

  if (!lanes_container_host_get (&host, cancellable, error))
    return FALSE;

  g_strv_builder_add (argv, "create");
  lanes_podman_add_ulimits (argv);
  g_strv_builder_addv (argv, (const char **) walls);
  lanes_caps_add_options (caps, &host, argv);
  g_strv_builder_add_many (argv, "--name", name, reference, LANES_KIT_COMMAND ("lanes-guest"),
                           "serve", NULL);
  arguments = g_strv_builder_end (argv);
  return lanes_podman_run_step (NULL, (const char *const *) arguments, error);
}

static gboolean
copy_kit (const char *id, const char *name, GError **error)
{
  g_autofree char *spool = lanes_lane_folder_path (LANES_TIER_CONTAINER, id, "spool");

  return lanes_kit_archive_copy_into (name, spool, error);
}

static char *
dup_image_reference (const LanesPlan *lane_plan, GError **error)
{
  g_autoptr (LanesImage) image = lanes_image_find (lane_plan->image, LANES_TIER_CONTAINER, error);

  return image != NULL ? lanes_image_dup_reference (image) : NULL;
}

/* With the files of @bundle, on the image that they belong to; or fresh, for NULL. */
static gboolean
launch (LanesBackend *backend,
        const char *id,
        const char *bundle,
        const LanesOptions *options,
        const LanesPlan *lane_plan,
        GCancellable *cancellable,
        GError **error)
{
  g_autofree char *name = lanes_container_backend_dup_name (id);
  g_autofree char *reference = bundle != NULL ? lanes_bundle_dup_image (bundle, error)
                                              : dup_image_reference (lane_plan, error);
  g_autoptr (LanesContainer) container = NULL;
  LanesCaps caps = lanes_caps_for_lane (options, lane_plan);

  if (reference != NULL && lanes_lane_folder_create (LANES_TIER_CONTAINER, id, error) &&
      lanes_caps_save (&caps, id, error) &&
      create_container (name, reference, &caps, cancellable, error) &&
      (bundle == NULL || lanes_bundle_unpack (bundle, name, cancellable, error)) &&
      copy_kit (id, name, error) && !g_cancellable_set_error_if_cancelled (cancellable, error) &&
      lanes_podman_run_step (NULL, LANES_ARGV ("start", name), error))
    container = dup_container (backend, id, NULL, error);
  return container != NULL;
}

static gboolean
start (LanesBackend *backend,
       const char *id,
       const LanesOptions *options,
       const LanesPlan *lane_plan,
       GCancellable *cancellable,
       GError **error)
{
  return launch (backend, id, NULL, options, lane_plan, cancellable, error);
}

static GIOStream *
open_wire (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesContainer) container = dup_container (backend, id, cancellable, error);

  return container != NULL ? lanes_container_open_wire (container, cancellable, error) : NULL;
}

static gboolean
set_frozen (LanesBackend *backend,
            const char *id,
            gboolean frozen,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (LanesContainer) container = dup_container (backend, id, cancellable, error);

  return container != NULL && lanes_container_set_frozen (container, frozen, cancellable, error);
}

static gboolean
read_memory (LanesBackend *backend,
             const char *id,
             guint64 *bytes,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (LanesContainer) container = dup_container (backend, id, cancellable, error);

  if (container == NULL)
    return FALSE;
  *bytes = lanes_container_read_memory (container);
  return TRUE;
}

static void
set_allowance (LanesBackend *backend, guint64 bytes)
{
  lanes_watchdog_set_allowance (bytes);
}

static gboolean
set_memory_limit (LanesBackend *backend,
                  const char *id,
                  guint64 bytes,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (LanesContainer) container = dup_container (backend, id, cancellable, error);
  LanesCaps caps;

  if (container == NULL || !lanes_caps_load (&caps, id, error))
    return FALSE;

  /* The next daemon trusts no cgroup whose limit is above the one on record. */
  caps.memory = caps.reserved = bytes;
  return lanes_caps_save (&caps, id, error) &&
         lanes_container_raise_memory (container, &caps, error);
}

/* What has no container is a parked lane or a save. */
static gboolean
read_disk (LanesBackend *backend,
           const char *id,
           guint64 *bytes,
           GCancellable *cancellable,
           GError **error)
{
  LanesContainer *running = g_hash_table_lookup (LANES_CONTAINER_BACKEND (backend)->containers, id);
  g_autoptr (LanesContainer) container = running != NULL ? g_object_ref (running) : NULL;

  *bytes = container != NULL ? lanes_container_read_disk (container)
                             : lanes_lane_folder_weigh (LANES_TIER_CONTAINER, id);
  return TRUE;
}

static char *
wait_for_exit (LanesBackend *backend, const char *id, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesContainer) container = dup_container (backend, id, cancellable, &error);

  if (container != NULL)
    return lanes_container_wait_for_exit (container, cancellable);
  return lanes_error_is_cancelled (error) ? NULL : g_strdup (error->message);
}

static gboolean
remove_container (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autofree char *name = lanes_container_backend_dup_name (id);

  if (!lanes_podman_prepare (cancellable, error) ||
      !lanes_podman_run_step (NULL, LANES_ARGV ("rm", "--force", "--ignore", "--time=0", name),
                              error))
    return FALSE;
  g_hash_table_remove (LANES_CONTAINER_BACKEND (backend)->containers, id);
  return TRUE;
}

static gboolean
has_no_lanes (void)
{
  g_auto (GStrv) ids = lanes_lane_folder_list (LANES_TIER_CONTAINER, NULL);

  return ids != NULL && ids[0] == NULL;
}

/* Conmon is in the parent cgroup, and outlives its container by a moment. */
static LANES_SUSPENDS void
remove_unused_parent (void)
{
  g_autoptr (GCancellable) patience = lanes_deadline_new (NULL, PARENT_PATIENCE_MS);

  while (has_no_lanes () && !lanes_cgroup_remove_parent () &&
         lanes_sleep (PARENT_INTERVAL_MS, patience, NULL))
    continue;
}

static gboolean
destroy (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  if (!lanes_lane_folder_exists (LANES_TIER_CONTAINER, id))
    return TRUE;
  if (!remove_container (backend, id, cancellable, error) ||
      !lanes_lane_folder_remove (LANES_TIER_CONTAINER, id, error))
    return FALSE;
  remove_unused_parent ();
  return TRUE;
}

static gboolean
check_keep (LanesKeep keep, GError **error)
{
  return keep == LANES_KEEP_FILES ||
         lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("A container keeps its files, but not its running programs. Use --tier "
                        "microvm for that."));
}

static gboolean
park (LanesBackend *backend,
      const char *id,
      LanesKeep keep,
      GCancellable *cancellable,
      GError **error)
{
  g_autofree char *parked = dup_parked_folder (id);
  g_autoptr (LanesContainer) container =
      check_keep (keep, error) ? dup_container (backend, id, cancellable, error) : NULL;

  if (container == NULL ||
      !lanes_container_pack (container, parked, LANES_STAY_FROZEN, cancellable, error))
    return FALSE;
  if (remove_container (backend, id, NULL, error))
    return TRUE;

  /* Podman may have got as far as killing it, and then the bundle is all that there is. */
  if (lanes_container_has_ended (container))
    {
      g_clear_error (error);
      return TRUE;
    }
  lanes_bundle_remove (parked, NULL);
  lanes_container_set_frozen (container, FALSE, NULL, NULL);
  return FALSE;
}

static gboolean
wake (LanesBackend *backend,
      const char *id,
      const LanesOptions *options,
      const LanesPlan *lane_plan,
      LanesKeep keep,
      GCancellable *cancellable,
      GError **error)
{
  g_autofree char *name = lanes_container_backend_dup_name (id);
  g_autofree char *parked = dup_parked_folder (id);

  /* One that has stopped by itself is parked first. */
  if (!check_keep (keep, error) || !lanes_podman_prepare (cancellable, error) ||
      !(lanes_bundle_exists (parked) || lanes_bundle_pack (parked, name, cancellable, error)) ||
      !remove_container (backend, id, cancellable, error))
    return FALSE;
  if (launch (backend, id, parked, options, lane_plan, cancellable, error))
    return TRUE;
  remove_container (backend, id, NULL, NULL);
  return FALSE;
}

/* As after a reboot: podman still has its files, but it has no process. */
static LANES_SUSPENDS gboolean
has_stopped (LanesBackend *backend, const char *id, GCancellable *cancellable)
{
  LanesContainer *known = g_hash_table_lookup (LANES_CONTAINER_BACKEND (backend)->containers, id);
  g_autofree char *name = lanes_container_backend_dup_name (id);
  g_autoptr (JsonObject) description = NULL;

  if (known != NULL)
    return lanes_container_has_ended (known);
  if (lanes_podman_prepare (cancellable, NULL))
    description = lanes_container_inspect (name, cancellable, NULL);
  return description != NULL &&
         lanes_json_get_int (lanes_json_get_object (description, "State"), "Pid", 0) <= 0;
}

static gboolean
save (LanesBackend *backend,
      const char *id,
      const char *save_id,
      GCancellable *cancellable,
      GError **error)
{
  g_autofree char *folder = lanes_save_folder_path (LANES_TIER_CONTAINER, save_id, NULL);
  g_autofree char *parked = dup_parked_folder (id);
  g_autofree char *name = lanes_container_backend_dup_name (id);
  g_autoptr (LanesContainer) container = NULL;

  if (lanes_bundle_exists (parked))
    return lanes_bundle_copy (parked, folder, error);
  if (has_stopped (backend, id, cancellable))
    return lanes_bundle_pack (folder, name, cancellable, error);
  container = dup_container (backend, id, cancellable, error);
  return container != NULL &&
         lanes_container_pack (container, folder, LANES_GO_ON, cancellable, error);
}

static gboolean
start_from (LanesBackend *backend,
            const char *id,
            const char *save_id,
            const LanesOptions *options,
            const LanesPlan *lane_plan,
            GCancellable *cancellable,
            GError **error)
{
  g_autofree char *folder = lanes_save_folder_path (LANES_TIER_CONTAINER, save_id, NULL);

  return launch (backend, id, folder, options, lane_plan, cancellable, error);
}

static gboolean
drop_save (LanesBackend *backend, const char *save_id, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = lanes_save_folder_path (LANES_TIER_CONTAINER, save_id, NULL);

  return lanes_bundle_remove (folder, error);
}

static GStrv
list_saves (LanesBackend *backend, GCancellable *cancellable, GError **error)
{
  return lanes_save_folder_list (LANES_TIER_CONTAINER, error);
}

static GStrv
list (LanesBackend *backend, GCancellable *cancellable, GError **error)
{
  return lanes_lane_folder_list (LANES_TIER_CONTAINER, error);
}

static void
lanes_container_backend_iface_init (LanesBackendInterface *iface)
{
  iface->probe = probe;
  iface->plan = plan;
  iface->start = start;
  iface->open_wire = open_wire;
  iface->set_frozen = set_frozen;
  iface->read_memory = read_memory;
  iface->set_allowance = set_allowance;
  iface->set_memory_limit = set_memory_limit;
  iface->read_disk = read_disk;
  iface->wait_for_exit = wait_for_exit;
  iface->destroy = destroy;
  iface->list = list;
  iface->park = park;
  iface->wake = wake;
  iface->save = save;
  iface->start_from = start_from;
  iface->drop_save = drop_save;
  iface->list_saves = list_saves;
}

static void
lanes_container_backend_finalize (GObject *object)
{
  g_hash_table_unref (LANES_CONTAINER_BACKEND (object)->containers);

  G_OBJECT_CLASS (lanes_container_backend_parent_class)->finalize (object);
}

static void
lanes_container_backend_class_init (LanesContainerBackendClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_container_backend_finalize;
}

static void
lanes_container_backend_init (LanesContainerBackend *self)
{
  self->containers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release_container);
}

LanesBackend *
lanes_container_backend_new (void)
{
  return g_object_new (LANES_TYPE_CONTAINER_BACKEND, NULL);
}
