#include "config.h"

#include "lanes-shared-backend.h"

#include "lanes-backends.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-kvm.h"
#include "lanes-lane-folder.h"
#include "lanes-message.h"
#include "lanes-shared-vm.h"
#include "lanes-token.h"
#include "lanes-units.h"

#include <glib/gi18n.h>

#define ID_BYTES 6
#define DEFAULT_CAP (2 * LANES_GB)

/* A VM costs only what it touches of this, and a sixty-fourth for its kernel's tables. */
#define VM_MEMORY (8 * LANES_GB)
#define VM_AT_REST (448 * LANES_MB)
#define VM_TABLES_RATIO 64
#define VM_KEEPS_BACK (512 * LANES_MB)
#define LANES_PER_LARGE_VM 4

/* Each takes two of the wire's channels, and more for a moment. */
#define MAX_LANES 64

/* The guest cannot make the daemon work, or the history grow, faster than this. */
#define REPORT_INTERVAL_MS 500

static const struct
{
  guint64 own;
  guint64 common; /* the programs' files, of which the VM caches one copy */
} expected_memory[] = {
  [LANES_KIND_DESKTOP] = { 256 * LANES_MB, 384 * LANES_MB },
  [LANES_KIND_BROWSER] = { 256 * LANES_MB, 384 * LANES_MB },
  [LANES_KIND_SHELL] = { 32 * LANES_MB, 0 },
};

struct _LanesSharedBackend
{
  GObject parent_instance;
};

static void lanes_shared_backend_iface_init (LanesBackendInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesSharedBackend,
                               lanes_shared_backend,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (LANES_TYPE_BACKEND,
                                                      lanes_shared_backend_iface_init))

static LanesBackend *
get_microvms (void)
{
  return lanes_backend_for_tier (LANES_TIER_MICROVM);
}

/* Each LanesSharedVm. They are the process's and no backend's, since a VM takes one wire at a time.
 */
static GPtrArray *
get_vms (void)
{
  static GPtrArray *vms;
  g_auto (GStrv) ids = NULL;

  if (vms != NULL)
    return vms;
  vms = g_ptr_array_new_with_free_func (g_object_unref);
  ids = lanes_lane_folder_list_shared (NULL);
  for (gsize i = 0; ids != NULL && ids[i] != NULL; i++)
    {
      g_autoptr (GError) error = NULL;
      LanesRoll *roll = lanes_roll_load (ids[i], &error);

      if (roll != NULL)
        g_ptr_array_add (vms, lanes_shared_vm_new (roll, NULL));
      else if (!g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        g_message ("The shared VM %s is left as it is: %s", ids[i], error->message);
    }
  return vms;
}

static LanesRoll *
get_roll (guint index)
{
  return lanes_shared_vm_get_roll (get_vms ()->pdata[index]);
}

static LanesSharedVm *
find_group (const char *name)
{
  for (guint i = 0; i < get_vms ()->len; i++)
    if (g_str_equal (get_roll (i)->options->share, name) &&
        !lanes_shared_vm_is_closing (get_vms ()->pdata[i]))
      return get_vms ()->pdata[i];
  return NULL;
}

static LanesSharedVm *
dup_vm_of (const char *id, GError **error)
{
  for (guint i = 0; i < get_vms ()->len; i++)
    if (lanes_roll_find (get_roll (i), id) != NULL)
      return g_object_ref (get_vms ()->pdata[i]);
  lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane is in no group’s VM."));
  return NULL;
}

static void
probe (LanesBackend *backend, GPtrArray *findings, GCancellable *cancellable)
{
  lanes_backend_probe (get_microvms (), findings, cancellable);
}

static guint64
get_cap (const LanesOptions *options)
{
  return options->memory ?: DEFAULT_CAP;
}

/* Those of the group's VM: the one that it has, or else one that suits this lane. */
static LanesOptions *
create_vm_options (const LanesOptions *lane)
{
  LanesSharedVm *vm = find_group (lane->share);
  LanesOptions *options = lanes_options_new ();

  options->tier = LANES_TIER_MICROVM;
  options->kind = LANES_KIND_SHELL;
  options->share = g_strdup (lane->share);
  options->image = g_strdup (lane->image);
  options->disk = lane->disk;
  options->memory = vm != NULL
                        ? lanes_shared_vm_get_roll (vm)->options->memory
                        : MAX (VM_MEMORY, MIN (lane->memory, G_MAXINT64 / 8) * LANES_PER_LARGE_VM +
                                              VM_KEEPS_BACK);
  return options;
}

guint64
lanes_shared_backend_estimate_vm (const LanesOptions *options)
{
  g_autoptr (LanesOptions) vm_options = create_vm_options (options);

  return VM_AT_REST + vm_options->memory / VM_TABLES_RATIO + expected_memory[options->kind].common;
}

static gboolean
check_like_group (const LanesRoll *roll,
                  const LanesOptions *options,
                  const char *image,
                  GError **error)
{
  g_autofree char *size = lanes_size_format (roll->options->memory - VM_KEEPS_BACK);

  if (!g_str_equal (image, roll->options->image))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The group “%s” runs the image “%s”. Give this lane the same --image, or "
                          "another group."),
                       options->share, roll->options->image);
  if (options->disk != 0 && options->disk != roll->options->disk)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("The lanes of “%s” share one disk, whose size the first of them set. Leave --disk out."),
        options->share);
  if (get_cap (options) > roll->options->memory - VM_KEEPS_BACK)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The VM of the group “%s” has %s for its lanes. Ask for less with "
                          "--memory, or name another group."),
                       options->share, size);
  return TRUE;
}

static gboolean
check_room (const LanesRoll *roll, guint64 reserved, GError **error)
{
  for (guint i = 0; i < roll->entries->len; i++)
    reserved += lanes_roll_at (roll, i)->reserved;
  return (roll->entries->len < MAX_LANES && reserved <= roll->options->memory - VM_KEEPS_BACK) ||
         lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("The VM of the group “%s” is full. Remove one of its lanes, or name "
                        "another group."),
                     roll->options->share);
}

static LanesPlan *
plan (LanesBackend *backend, const LanesOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesOptions) vm_options = create_vm_options (options);
  g_autoptr (LanesPlan) result =
      lanes_backend_plan (get_microvms (), vm_options, cancellable, error);
  g_autoptr (GStrvBuilder) caveats = g_strv_builder_new ();
  g_autofree char *caveat =
      g_strdup_printf (_ ("Shares a kernel with the group “%s”"), options->share);
  LanesSharedVm *vm = find_group (options->share);

  if (result == NULL || (vm != NULL && !check_like_group (lanes_shared_vm_get_roll (vm), options,
                                                          result->image, error)))
    return NULL;

  result->memory_expected = options->memory ?: expected_memory[options->kind].own;
  result->memory_limit = get_cap (options) + lanes_shared_backend_estimate_vm (options);

  g_strv_builder_addv (caveats, (const char **) result->caveats);
  g_strv_builder_add (caveats, caveat);
  g_strfreev (result->caveats);
  result->caveats = g_strv_builder_end (caveats);
  return g_steal_pointer (&result);
}

static JsonObject *
create_allowance (const LanesRoll *roll, const char *id, guint64 cap, guint cpus)
{
  JsonObject *allowance = json_object_new ();

  json_object_set_int_member (allowance, "memory", (gint64) cap);
  json_object_set_int_member (allowance, "reserved", (gint64) lanes_roll_find (roll, id)->reserved);
  json_object_set_int_member (allowance, "cpus", cpus);
  return allowance;
}

static LanesSharedVm *
found_group (const LanesOptions *options, const LanesPlan *lane_plan, gboolean kvm)
{
  g_autofree char *id = lanes_token_new (ID_BYTES);
  LanesOptions *vm_options = create_vm_options (options);
  LanesSharedVm *vm;

  g_free (vm_options->image);
  vm_options->image = g_strdup (lane_plan->image);
  vm_options->cpus = kvm ? g_get_num_processors () : 0;
  vm = lanes_shared_vm_new (lanes_roll_new (id, vm_options), lane_plan);
  g_ptr_array_add (get_vms (), vm);
  return vm;
}

/* Nothing suspends here, so lanes that start at once end up in one VM. */
static LanesSharedVm *
enrol (const char *id,
       const LanesOptions *options,
       const LanesPlan *lane_plan,
       gboolean kvm,
       GError **error)
{
  LanesSharedVm *vm = find_group (options->share) ?: found_group (options, lane_plan, kvm);
  LanesRoll *roll = lanes_shared_vm_get_roll (vm);

  if (roll->entries->len > 0 && !(check_like_group (roll, options, lane_plan->image, error) &&
                                  check_room (roll, lane_plan->memory_expected, error)))
    return NULL;

  lanes_roll_add (roll, id, lane_plan->memory_expected);
  if (!lanes_lane_folder_create (LANES_TIER_MICROVM, roll->id, error) ||
      !lanes_roll_store (roll, error) || !lanes_lane_folder_mark_shared (roll->id, error) ||
      !lanes_lane_folder_mark_shared (id, error))
    return NULL;
  return g_object_ref (vm);
}

static gboolean
start (LanesBackend *backend,
       const char *id,
       const LanesOptions *options,
       const LanesPlan *lane_plan,
       GCancellable *cancellable,
       GError **error)
{
  g_autoptr (LanesSharedVm) vm = NULL;
  g_autoptr (JsonObject) allowance = NULL;
  gboolean resumed;
  gboolean kvm;

  if (!lanes_kvm_try (&kvm, cancellable, error) ||
      (vm = enrol (id, options, lane_plan, kvm, error)) == NULL)
    return FALSE;
  allowance =
      create_allowance (lanes_shared_vm_get_roll (vm), id, get_cap (options), options->cpus);
  return lanes_shared_vm_start (vm, id, allowance, LANES_KEEP_MEMORY, &resumed, cancellable, error);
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
  g_autoptr (LanesSharedVm) vm = dup_vm_of (id, error);
  g_autoptr (JsonObject) allowance = NULL;
  gboolean resumed;

  if (vm == NULL)
    return FALSE;
  allowance =
      create_allowance (lanes_shared_vm_get_roll (vm), id, get_cap (options), options->cpus);
  if (!lanes_shared_vm_start (vm, id, allowance, keep, &resumed, cancellable, error))
    return FALSE;
  if (keep == LANES_KEEP_MEMORY && !resumed)
    lanes_backend_emit_notice (backend, id,
                               _ ("The group’s VM was booted again. The lane’s files are kept, and "
                                  "its programs have started afresh."));
  return TRUE;
}

/* The others need the VM's memory, so a lane gives up its own only when it wakes. */
static gboolean
park (LanesBackend *backend,
      const char *id,
      LanesKeep keep,
      GCancellable *cancellable,
      GError **error)
{
  g_autoptr (LanesSharedVm) vm = dup_vm_of (id, error);

  return vm != NULL && lanes_shared_vm_park (vm, id, cancellable, error);
}

static gboolean
save (LanesBackend *backend,
      const char *id,
      const char *save_id,
      GCancellable *cancellable,
      GError **error)
{
  return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("A lane that shares a VM cannot be forked or checkpointed. Keep its home "
                        "with “lanes image save”, and start lanes from that image."));
}

static GIOStream *
open_wire (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesSharedVm) vm = dup_vm_of (id, error);

  return vm != NULL ? lanes_shared_vm_ask (vm, id, "wire", NULL, NULL, cancellable, error) : NULL;
}

static gboolean
set_frozen (LanesBackend *backend,
            const char *id,
            gboolean frozen,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (LanesSharedVm) vm = dup_vm_of (id, error);

  return vm != NULL && lanes_shared_vm_set_frozen (vm, id, frozen, cancellable, error);
}

static gboolean
read_memory (LanesBackend *backend,
             const char *id,
             guint64 *bytes,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (LanesSharedVm) vm = dup_vm_of (id, error);
  const LanesRollEntry *entry;
  guint64 total;

  if (vm == NULL || !lanes_backend_read_memory (get_microvms (), lanes_shared_vm_get_roll (vm)->id,
                                                &total, cancellable, error))
    return FALSE;
  entry = lanes_roll_find (lanes_shared_vm_get_roll (vm), id);
  if (entry == NULL || entry->parked)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane has no running programs."));
  *bytes = lanes_roll_apportion (lanes_shared_vm_get_roll (vm), id, total);
  return TRUE;
}

static gboolean
read_disk (LanesBackend *backend,
           const char *id,
           guint64 *bytes,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (LanesSharedVm) vm = dup_vm_of (id, error);

  if (vm == NULL || !lanes_backend_read_disk (get_microvms (), lanes_shared_vm_get_roll (vm)->id,
                                              bytes, cancellable, error))
    return FALSE;
  *bytes /= MAX (lanes_shared_vm_get_roll (vm)->entries->len, 1);
  return TRUE;
}

static gboolean
set_memory_limit (LanesBackend *backend,
                  const char *id,
                  guint64 bytes,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (LanesSharedVm) vm = dup_vm_of (id, error);
  g_autoptr (JsonObject) allowance = NULL;
  g_autoptr (GIOStream) channel = NULL;
  const LanesRoll *roll;

  if (vm == NULL)
    return FALSE;
  roll = lanes_shared_vm_get_roll (vm);
  if (!check_like_group (roll, &(LanesOptions){ .share = roll->options->share, .memory = bytes },
                         roll->options->image, error))
    return FALSE;
  allowance = create_allowance (roll, id, bytes, 0);
  channel = lanes_shared_vm_ask (vm, id, "allow", allowance, NULL, cancellable, error);
  return channel != NULL;
}

/* Takes in one of the keeper's reports on a lane. If it is the last, returns why. */
static char *
take_report (LanesBackend *backend, LanesRoll *roll, const char *id, JsonObject *report)
{
  LanesRollEntry *entry = lanes_roll_find (roll, id);
  gint64 code = lanes_json_get_int (report, "exit_code", -1);

  if (code == 128 + SIGKILL)
    return g_strdup (_ ("The lane’s guest program was killed."));
  if (code >= 0)
    return g_strdup_printf (_ ("The lane’s guest program stopped with exit code %u."),
                            (guint8) code);

  if (entry != NULL)
    entry->own_memory = (guint64) lanes_json_get_int (report, "memory", 0);
  if (lanes_json_get_boolean (report, "killed", FALSE))
    lanes_backend_emit_breach (
        backend, id, _ ("The lane reached its memory cap, so its largest process was ended."),
        LANES_BREACH_MEMORY);
  return NULL;
}

static char *
wait_for_exit (LanesBackend *backend, const char *id, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesSharedVm) vm = dup_vm_of (id, &error);
  g_autoptr (GIOStream) reports = NULL;
  char *reason = NULL;

  if (vm == NULL)
    return g_strdup (error->message);

  do
    {
      g_autoptr (JsonObject) report = NULL;

      if (reports == NULL)
        reports = lanes_shared_vm_ask (vm, id, "watch", NULL, NULL, cancellable, NULL);
      if (reports != NULL && (report = lanes_message_read (reports, cancellable, NULL)) == NULL)
        g_clear_object (&reports);
      reason = report != NULL ? take_report (backend, lanes_shared_vm_get_roll (vm), id, report)
                              : g_strdup (lanes_shared_vm_get_obituary (vm));
    }
  while (reason == NULL && lanes_sleep (REPORT_INTERVAL_MS, cancellable, NULL));
  return reason;
}

static gboolean
destroy (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesSharedVm) vm = NULL;

  if (!lanes_lane_folder_remove (LANES_TIER_MICROVM, id, error))
    return FALSE;
  if ((vm = dup_vm_of (id, NULL)) == NULL)
    return TRUE;
  if (!lanes_shared_vm_remove (vm, id, error))
    return FALSE;
  if (lanes_shared_vm_is_closing (vm))
    g_ptr_array_remove (get_vms (), vm);
  return TRUE;
}

static GStrv
list (LanesBackend *backend, GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  for (guint i = 0; i < get_vms ()->len; i++)
    for (guint k = 0; k < get_roll (i)->entries->len; k++)
      g_strv_builder_add (ids, lanes_roll_at (get_roll (i), k)->id);
  return g_strv_builder_end (ids);
}

static void
lanes_shared_backend_iface_init (LanesBackendInterface *iface)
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
  iface->park = park;
  iface->wake = wake;
  iface->save = save;
  iface->set_memory_limit = set_memory_limit;
  iface->read_disk = read_disk;
}

static void
lanes_shared_backend_class_init (LanesSharedBackendClass *klass)
{
}

static void
lanes_shared_backend_init (LanesSharedBackend *self)
{
}

/* What befalls a VM befalls each of its lanes. */
static void
on_vm_notice (LanesBackend *self, const char *id, const char *text)
{
  for (guint i = 0; i < get_vms ()->len; i++)
    for (guint k = 0; g_str_equal (get_roll (i)->id, id) && k < get_roll (i)->entries->len; k++)
      lanes_backend_emit_notice (self, lanes_roll_at (get_roll (i), k)->id, text);
}

LanesBackend *
lanes_shared_backend_new (void)
{
  LanesBackend *self = g_object_new (LANES_TYPE_SHARED_BACKEND, NULL);

  g_signal_connect_object (get_microvms (), "notice", G_CALLBACK (on_vm_notice), self,
                           G_CONNECT_SWAPPED);
  return self;
}
