#include "config.h"

#include "lanes-vm-backend.h"

#include "lanes-disk-limit.h"
#include "lanes-disks.h"
#include "lanes-error.h"
#include "lanes-hypervisor.h"
#include "lanes-kvm.h"
#include "lanes-lane-folder.h"
#include "lanes-paths.h"
#include "lanes-snapshot.h"
#include "lanes-units.h"
#include "lanes-vm.h"

#include <glib/gi18n.h>

#define DEFAULT_CPUS 2
#define MIN_MEMORY (256 * LANES_MB)
#define QEMU_OVERHEAD (128 * LANES_MB)

#define START_SECONDS 180
#define START_SECONDS_EMULATED 900
#define CONVERSION_SECONDS 900

static const guint64 default_memory[] = {
  [LANES_BOARD_MICROVM] = 2 * LANES_GB,
  [LANES_BOARD_LINUX] = 2 * LANES_GB,
  [LANES_BOARD_WINDOWS] = 4 * LANES_GB,
};

/* What a guest with the kit touches of its memory. It gives free pages back. */
static const guint64 expected_memory[] = {
  [LANES_KIND_DESKTOP] = 800 * LANES_MB,
  [LANES_KIND_BROWSER] = 800 * LANES_MB,
  [LANES_KIND_SHELL] = 256 * LANES_MB,
};

struct _LanesVmBackend
{
  GObject parent_instance;

  LanesTier tier;
  GHashTable *vms; /* id → LanesVm */
};

static void lanes_vm_backend_iface_init (LanesBackendInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesVmBackend,
                               lanes_vm_backend,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (LANES_TYPE_BACKEND,
                                                      lanes_vm_backend_iface_init))

static void
on_notice (LanesVm *vm, const char *text, LanesBackend *self)
{
  lanes_backend_emit_notice (self, lanes_vm_get_id (vm), text);
}

static LanesVm *
dup_vm (LanesBackend *backend, const char *id)
{
  LanesVmBackend *self = LANES_VM_BACKEND (backend);
  LanesVm *vm = g_hash_table_lookup (self->vms, id);

  if (vm == NULL)
    {
      vm = lanes_vm_new (self->tier, id);
      g_signal_connect_object (vm, "notice", G_CALLBACK (on_notice), self, 0);
      g_hash_table_insert (self->vms, g_strdup (id), vm);
    }
  return g_object_ref (vm);
}

static LanesBoard
choose_board (LanesTier tier, const LanesImage *image)
{
  if (tier == LANES_TIER_MICROVM)
    return LANES_BOARD_MICROVM;
  return image->profile == LANES_PROFILE_WINDOWS ? LANES_BOARD_WINDOWS : LANES_BOARD_LINUX;
}

/* A missing tier is only a warning, since the others still work. */
static void
add_outcome (GPtrArray *findings, const char *check, const GError *error, const char *if_well)
{
  lanes_findings_add (findings, check, error == NULL ? LANES_HEALTH_OK : LANES_HEALTH_WARNING,
                      error == NULL ? if_well : error->message, NULL);
}

static void
probe_micro (GPtrArray *findings, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;

  lanes_hypervisor_check (&error);
  add_outcome (findings, "libvirt", error, _ ("Libvirt and QEMU are installed."));
  if (error == NULL)
    lanes_kvm_probe (findings, cancellable);
}

static void
probe_full (GPtrArray *findings)
{
  g_autoptr (GError) image_error = NULL;
  g_autoptr (GError) uefi_error = NULL;
  g_autoptr (LanesImage) image = lanes_image_find (NULL, LANES_TIER_VM, &image_error);

  add_outcome (findings, "vm-image", image_error, _ ("The default image for full VMs is built."));
  if (lanes_hypervisor_check (&uefi_error))
    lanes_hypervisor_check_uefi (&uefi_error);
  add_outcome (findings, "vm-uefi", uefi_error,
               _ ("The Windows profile has its UEFI firmware and TPM."));
}

static void
probe (LanesBackend *backend, GPtrArray *findings, GCancellable *cancellable)
{
  if (LANES_VM_BACKEND (backend)->tier == LANES_TIER_MICROVM)
    probe_micro (findings, cancellable);
  else
    probe_full (findings);
}

static gboolean
check_lane (const LanesOptions *options, const LanesImage *image, LanesBoard board, GError **error)
{
  g_autofree char *state = lanes_path (LANES_FOLDER_STATE, NULL);

  if (!image->has_guest && options->kind != LANES_KIND_DESKTOP)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The image “%s” does not have the Lanes kit, so its lanes can only be "
                          "desktops. Leave --kind out."),
                       image->name);
  if (options->memory != 0 && options->memory < MIN_MEMORY)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A VM needs at least %u MB. Give it more with --memory."),
                       (guint) (MIN_MEMORY / LANES_MB));
  return lanes_folder_ensure (LANES_FOLDER_STATE, error) && lanes_disks_check_room (state, error) &&
         (board != LANES_BOARD_WINDOWS || lanes_hypervisor_check_uefi (error));
}

static guint64
choose_memory (const LanesOptions *options, LanesBoard board)
{
  return options->memory != 0 ? options->memory : default_memory[board];
}

static LanesPlan *
plan (LanesBackend *backend, const LanesOptions *options, GCancellable *cancellable, GError **error)
{
  LanesTier tier = LANES_VM_BACKEND (backend)->tier;
  g_autoptr (LanesImage) image =
      lanes_hypervisor_check (error) ? lanes_image_find (options->image, tier, error) : NULL;
  g_autoptr (GStrvBuilder) caveats = g_strv_builder_new ();
  LanesPlan *result;
  guint64 memory;
  guint64 overhead;
  gboolean kvm;

  if (image == NULL || !check_lane (options, image, choose_board (tier, image), error) ||
      !lanes_kvm_try (&kvm, cancellable, error))
    return NULL;

  if (!kvm)
    g_strv_builder_add (caveats, _ ("Emulated: slower, and a weaker wall"));

  memory = choose_memory (options, choose_board (tier, image));
  overhead = QEMU_OVERHEAD + (kvm ? 0 : LANES_TRANSLATION_CACHE_MB * LANES_MB);

  result = g_new0 (LanesPlan, 1);
  result->image = g_strdup (image->name);
  result->has_guest = image->has_guest;
  result->saves_memory = TRUE;
  result->has_own_screen =
      tier == LANES_TIER_VM && image->has_display && options->kind != LANES_KIND_SHELL;
  result->memory_limit = memory + overhead;
  if (image->has_guest)
    memory = MIN (memory, expected_memory[image->has_display ? options->kind : LANES_KIND_SHELL]);
  result->memory_expected = memory + overhead;
  result->start_seconds = (kvm ? START_SECONDS : START_SECONDS_EMULATED) +
                          (tier == LANES_TIER_MICROVM ? LANES_SNAPSHOT_REST_SECONDS (kvm) : 0) +
                          (lanes_boot_is_ready (image) ? 0 : CONVERSION_SECONDS);
  result->caveats = g_strv_builder_end (caveats);
  return result;
}

/* What one start, wake or copy works with. */
typedef struct
{
  LanesVm *vm;
  const char *folder;
  LanesImage *image;
  LanesBoot *boot;
  LanesMachine machine;
} Launch;

static Launch
launch_init (LanesBackend *backend, const char *id)
{
  LanesVm *vm = dup_vm (backend, id);

  return (Launch){ vm, lanes_vm_get_folder (vm) };
}

static void
launch_clear (Launch *self)
{
  g_object_unref (self->vm);
  g_clear_pointer (&self->image, lanes_image_free);
  g_clear_pointer (&self->boot, lanes_boot_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Launch, launch_clear)

static LANES_SUSPENDS gboolean
describe_machine (Launch *self,
                  LanesTier tier,
                  const LanesOptions *options,
                  const LanesPlan *lane_plan,
                  GCancellable *cancellable,
                  GError **error)
{
  LanesMachine *machine = &self->machine;

  *machine = (LanesMachine){ .boot = self->boot,
                             .board = choose_board (tier, self->image),
                             .has_guest = lane_plan->has_guest,
                             .has_screen = lane_plan->has_own_screen,
                             .is_shared = options->share != NULL,
                             .width = options->width,
                             .height = options->height };
  if (!lanes_kvm_try (&machine->kvm, cancellable, error))
    return FALSE;
  machine->memory = choose_memory (options, machine->board);

  /* Emulated processors spend much of their time waiting for each other. */
  machine->cpus = MIN (options->cpus != 0                    ? options->cpus
                       : machine->kvm || !machine->has_guest ? DEFAULT_CPUS
                                                             : 1,
                       g_get_num_processors ());
  return TRUE;
}

static gboolean
create_folder (Launch *self, LanesTier tier, const LanesOptions *options, GError **error)
{
  return lanes_lane_folder_create (tier, lanes_vm_get_id (self->vm), error) &&
         lanes_image_hold (self->image, self->folder, error) &&
         lanes_disk_limit_store (self->folder, options->disk, error);
}

/* Finds what the lane or save in @folder was started from. */
static gboolean
find_base (Launch *self, const char *folder, GError **error)
{
  g_autofree char *nvram = g_build_filename (folder, LANES_MACHINE_NVRAM, NULL);

  if ((self->image = lanes_image_find_held (folder, error)) == NULL)
    return FALSE;
  self->image->profile =
      g_file_test (nvram, G_FILE_TEST_EXISTS) ? LANES_PROFILE_WINDOWS : LANES_PROFILE_LINUX;
  return (self->boot = lanes_boot_find (self->image, error)) != NULL;
}

static gboolean
may_use_snapshot (LanesTier tier, const LanesOptions *options, const LanesPlan *lane_plan)
{
  return tier == LANES_TIER_MICROVM && !options->boots_cold && options->share == NULL &&
         (options->kind == LANES_KIND_SHELL || lane_plan->authority != NULL);
}

static gboolean
start (LanesBackend *backend,
       const char *id,
       const LanesOptions *options,
       const LanesPlan *lane_plan,
       GCancellable *cancellable,
       GError **error)
{
  LanesTier tier = LANES_VM_BACKEND (backend)->tier;
  g_auto (Launch) launch = launch_init (backend, id);
  LanesSnapshotSpec spec = { .kind = options->kind, .authority = lane_plan->authority };

  if ((spec.image = launch.image = lanes_image_find (lane_plan->image, tier, error)) == NULL ||
      !create_folder (&launch, tier, options, error) ||
      (launch.boot = lanes_boot_prepare (launch.image, cancellable, error)) == NULL ||
      !describe_machine (&launch, tier, options, lane_plan, cancellable, error) ||
      !(may_use_snapshot (tier, options, lane_plan)
            ? lanes_snapshot_start (&spec, launch.vm, launch.machine, cancellable, error)
            : lanes_vm_start (launch.vm, launch.machine, cancellable, error)))
    return FALSE;
  if (options->disk != 0)
    lanes_vm_limit_disk (launch.vm, cancellable);
  return TRUE;
}

static gboolean
park (LanesBackend *backend,
      const char *id,
      LanesKeep keep,
      GCancellable *cancellable,
      GError **error)
{
  g_autoptr (LanesVm) vm = dup_vm (backend, id);

  return lanes_vm_park (vm, keep, cancellable, error);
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
  g_auto (Launch) launch = launch_init (backend, id);
  guint64 disk_limit;

  if (!lanes_hypervisor_check (error) || !find_base (&launch, launch.folder, error) ||
      !lanes_disk_limit_load (launch.folder, &disk_limit, error) ||
      !describe_machine (&launch, LANES_VM_BACKEND (backend)->tier, options, lane_plan, cancellable,
                         error) ||
      !lanes_vm_wake (launch.vm, launch.machine, keep, cancellable, error))
    return FALSE;
  if (disk_limit != 0 && keep == LANES_KEEP_FILES)
    lanes_vm_limit_disk (launch.vm, cancellable);
  return TRUE;
}

static gboolean
drop_save (LanesBackend *backend, const char *save_id, GCancellable *cancellable, GError **error)
{
  return lanes_save_folder_remove (LANES_VM_BACKEND (backend)->tier, save_id, error);
}

static gboolean
save (LanesBackend *backend,
      const char *id,
      const char *save_id,
      GCancellable *cancellable,
      GError **error)
{
  g_autofree char *folder =
      lanes_save_folder_path (LANES_VM_BACKEND (backend)->tier, save_id, NULL);
  g_auto (Launch) launch = launch_init (backend, id);

  if (lanes_disks_exist (folder))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("There is a save %s already."), save_id);
  if (!find_base (&launch, launch.folder, error))
    return FALSE;
  if (g_mkdir_with_parents (folder, 0700) < 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);
  if (lanes_image_hold (launch.image, folder, error) &&
      lanes_vm_save (launch.vm, folder, cancellable, error))
    return TRUE;
  drop_save (backend, save_id, NULL, NULL);
  return FALSE;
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
  LanesTier tier = LANES_VM_BACKEND (backend)->tier;
  g_autofree char *folder = lanes_save_folder_path (tier, save_id, NULL);
  g_auto (Launch) launch = launch_init (backend, id);

  if (!find_base (&launch, folder, error) || !create_folder (&launch, tier, options, error) ||
      !describe_machine (&launch, tier, options, lane_plan, cancellable, error) ||
      !lanes_vm_start_from (launch.vm, launch.machine, folder, LANES_FALLBACK_FILES, cancellable,
                            error))
    return FALSE;

  /* Also without a limit, since its original may have had one. */
  lanes_vm_limit_disk (launch.vm, cancellable);
  return TRUE;
}

static GStrv
list_saves (LanesBackend *backend, GCancellable *cancellable, GError **error)
{
  return lanes_save_folder_list (LANES_VM_BACKEND (backend)->tier, error);
}

static gboolean
read_disk (LanesBackend *backend,
           const char *id,
           guint64 *bytes,
           GCancellable *cancellable,
           GError **error)
{
  *bytes = lanes_lane_folder_weigh (LANES_VM_BACKEND (backend)->tier, id);
  return TRUE;
}

/* A balloon would be a cap only for as long as the guest liked. */
static gboolean
set_memory_limit (LanesBackend *backend,
                  const char *id,
                  guint64 bytes,
                  GCancellable *cancellable,
                  GError **error)
{
  return lanes_fail (
      error, LANES_ERROR_UNAVAILABLE,
      _ ("A VM’s memory is fixed when it boots. Start a lane with a larger --memory."));
}

static GIOStream *
open_wire (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesVm) vm = dup_vm (backend, id);

  return lanes_vm_renew (vm, cancellable, error)
             ? lanes_vm_connect (vm, LANES_MACHINE_WIRE, cancellable, error)
             : NULL;
}

static GIOStream *
open_screen (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesVm) vm = dup_vm (backend, id);

  return lanes_vm_connect (vm, LANES_MACHINE_SCREEN, cancellable, error);
}

static GIOStream *
accept_connection (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesVm) vm = dup_vm (backend, id);

  return lanes_vm_accept (vm, cancellable, error);
}

static gboolean
set_frozen (LanesBackend *backend,
            const char *id,
            gboolean frozen,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (LanesVm) vm = dup_vm (backend, id);

  return lanes_vm_set_frozen (vm, frozen, cancellable, error);
}

static gboolean
read_memory (LanesBackend *backend,
             const char *id,
             guint64 *bytes,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (LanesVm) vm = dup_vm (backend, id);

  return lanes_vm_read_memory (vm, bytes, error);
}

static char *
wait_for_exit (LanesBackend *backend, const char *id, GCancellable *cancellable)
{
  g_autoptr (LanesVm) vm = dup_vm (backend, id);

  return lanes_vm_wait_for_exit (vm, cancellable);
}

static gboolean
destroy (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  LanesVmBackend *self = LANES_VM_BACKEND (backend);
  g_autoptr (LanesVm) vm = dup_vm (backend, id);

  if (!lanes_vm_destroy (vm, error))
    return FALSE;
  g_hash_table_remove (self->vms, id);
  return lanes_lane_folder_remove (self->tier, id, error);
}

static GStrv
list (LanesBackend *backend, GCancellable *cancellable, GError **error)
{
  return lanes_lane_folder_list (LANES_VM_BACKEND (backend)->tier, error);
}

static char *
dup_disk (LanesBackend *backend, const char *id, char **nvram)
{
  LanesTier tier = LANES_VM_BACKEND (backend)->tier;
  g_autofree char *variables = lanes_lane_folder_path (tier, id, LANES_MACHINE_NVRAM);

  *nvram = g_file_test (variables, G_FILE_TEST_EXISTS) ? g_steal_pointer (&variables) : NULL;
  return lanes_lane_folder_path (tier, id, LANES_MACHINE_DISK);
}

static void
lanes_vm_backend_iface_init (LanesBackendInterface *iface)
{
  iface->probe = probe;
  iface->plan = plan;
  iface->start = start;
  iface->open_wire = open_wire;
  iface->open_screen = open_screen;
  iface->accept = accept_connection;
  iface->set_frozen = set_frozen;
  iface->read_memory = read_memory;
  iface->wait_for_exit = wait_for_exit;
  iface->destroy = destroy;
  iface->list = list;
  iface->park = park;
  iface->wake = wake;
  iface->save = save;
  iface->start_from = start_from;
  iface->drop_save = drop_save;
  iface->set_memory_limit = set_memory_limit;
  iface->read_disk = read_disk;
  iface->list_saves = list_saves;
  iface->dup_disk = dup_disk;
}

static void
lanes_vm_backend_finalize (GObject *object)
{
  g_hash_table_unref (LANES_VM_BACKEND (object)->vms);

  G_OBJECT_CLASS (lanes_vm_backend_parent_class)->finalize (object);
}

static void
lanes_vm_backend_class_init (LanesVmBackendClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_vm_backend_finalize;
}

static void
lanes_vm_backend_init (LanesVmBackend *self)
{
  self->vms = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
}

static LanesBackend *
create (LanesTier tier)
{
  LanesVmBackend *self = g_object_new (LANES_TYPE_VM_BACKEND, NULL);

  self->tier = tier;
  return LANES_BACKEND (self);
}

LanesBackend *
lanes_vm_backend_new_micro (void)
{
  return create (LANES_TIER_MICROVM);
}

LanesBackend *
lanes_vm_backend_new_full (void)
{
  return create (LANES_TIER_VM);
}
