#include "config.h"

#include "lanes-vm-private.h"

#include "lanes-deadline.h"
#include "lanes-disk-limit.h"
#include "lanes-disks.h"
#include "lanes-error.h"
#include "lanes-hypervisor.h"
#include "lanes-init-port.h"
#include "lanes-lane-folder.h"
#include "lanes-memory-file.h"
#include "lanes-obituary.h"
#include "lanes-paths.h"
#include "lanes-stream.h"
#include "lanes-tsc.h"

#include <glib/gi18n.h>
#include <sys/xattr.h>

#define WATCH_INTERVAL 1000
#define CLOCK_TIME_LIMIT 5000

/* Longer than logind waits for libvirt before a shutdown ends Lanes too. */
#define SHUTDOWN_TIME 10000

/* Libvirt labels none of the sockets that QEMU itself makes, and QEMU may make them only here. */
#define SOCKETS_LABEL "system_u:object_r:svirt_image_t:s0"

G_DEFINE_FINAL_TYPE (LanesVm, lanes_vm, G_TYPE_OBJECT)

static guint notice_signal;

static void
lanes_vm_finalize (GObject *object)
{
  LanesVm *self = LANES_VM (object);

  g_clear_object (&self->network);
  g_free (self->id);
  g_free (self->name);
  g_free (self->uuid);
  g_free (self->folder);
  g_free (self->sockets);

  G_OBJECT_CLASS (lanes_vm_parent_class)->finalize (object);
}

static void
lanes_vm_class_init (LanesVmClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_vm_finalize;

  notice_signal = g_signal_new ("notice", LANES_TYPE_VM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
lanes_vm_init (LanesVm *self)
{
}

LanesVm *
lanes_vm_new (LanesTier tier, const char *id)
{
  LanesVm *self = g_object_new (LANES_TYPE_VM, NULL);
  g_autofree char *hash = NULL;
  g_autofree char *short_name = NULL;

  self->id = g_strdup (id);
  self->name = g_strdup_printf ("lanes-%s-%s", lanes_instance_name (), id);
  self->folder = lanes_lane_folder_path (tier, id, NULL);

  /* The UUID follows from the folder, so no domain but the lane's own can be meant by it. */
  hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, self->folder, -1);
  self->uuid = g_strdup_printf ("%.8s-%.4s-%.4s-%.4s-%.12s", hash, hash + 8, hash + 12, hash + 16,
                                hash + 20);

  /* A socket's path holds at most 107 bytes, too few for the instance's name and the id. */
  short_name = g_strdup_printf ("lanes-vm-%.16s", hash);
  self->sockets = lanes_path (LANES_FOLDER_SHARED_RUNTIME, short_name);
  return self;
}

const char *
lanes_vm_get_id (LanesVm *self)
{
  return self->id;
}

const char *
lanes_vm_get_folder (LanesVm *self)
{
  return self->folder;
}

gboolean
lanes_vm_has_file (LanesVm *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static gboolean
ensure_network (LanesVm *self, GError **error)
{
  if (lanes_vm_has_file (self, LANES_MACHINE_KIT))
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("This lane has no network card."));
  if (self->network == NULL)
    self->network = lanes_network_new (self->sockets, error);
  return self->network != NULL;
}

void
lanes_vm_identify (LanesVm *self, LanesMachine *machine)
{
  machine->name = self->name;
  machine->uuid = self->uuid;
  machine->folder = self->folder;
  machine->sockets = self->sockets;
}

gboolean
lanes_vm_create_sockets (LanesVm *self, GError **error)
{
  if (!lanes_folder_ensure (LANES_FOLDER_SHARED_RUNTIME, error))
    return FALSE;
  if (g_mkdir_with_parents (self->sockets, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), self->sockets);
  if (lanes_hypervisor_has_selinux ())
    setxattr (self->sockets, "security.selinux", SOCKETS_LABEL, sizeof SOCKETS_LABEL, 0);
  return TRUE;
}

gboolean
lanes_vm_power_on (LanesVm *self, const LanesMachine *machine, GError **error)
{
  LanesMachine timed = *machine;
  g_autofree char *xml = NULL;

  if (timed.board == LANES_BOARD_MICROVM && !timed.kvm)
    timed.tsc_khz = lanes_tsc_measure_khz ();
  xml = lanes_machine_to_xml (&timed);
  return lanes_vm_create_sockets (self, error) && lanes_domain_start (xml, error);
}

gboolean
lanes_vm_check_active (LanesVm *self, gboolean *active, GError **error)
{
  LanesDomainState state;

  if (!lanes_domain_read_state (self->uuid, &state, error))
    return FALSE;
  *active = state <= LANES_DOMAIN_OUT_OF_DISK;
  return TRUE;
}

gboolean
lanes_vm_set_paused (LanesVm *self, gboolean paused, GError **error)
{
  gboolean outdates = FALSE;

  if (!paused && lanes_memory_file_exists (self->folder) &&
      !lanes_vm_check_active (self, &outdates, error))
    return FALSE;
  return (!outdates || lanes_memory_file_remove (self->folder, error)) &&
         lanes_domain_set_paused (self->uuid, paused, error);
}

gboolean
lanes_vm_let_run (LanesVm *self, GCancellable *cancellable, GError **error)
{
  self->frozen = FALSE;
  return (lanes_vm_has_file (self, LANES_MACHINE_KIT) ||
          (ensure_network (self, error) &&
           lanes_network_plug_in (self->network, cancellable, error))) &&
         lanes_vm_set_paused (self, FALSE, error);
}

gboolean
lanes_vm_start (LanesVm *self, LanesMachine machine, GCancellable *cancellable, GError **error)
{
  lanes_vm_identify (self, &machine);
  return lanes_disks_create (&machine, cancellable, error) &&
         lanes_vm_power_on (self, &machine, error) && lanes_vm_let_run (self, cancellable, error);
}

GIOStream *
lanes_vm_connect (LanesVm *self, const char *socket, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = g_build_filename (self->sockets, socket, NULL);

  return lanes_stream_connect (path, cancellable, error);
}

/* Waits while libvirt has the domain saved, and returns whether it had. */
static LANES_SUSPENDS gboolean
outwait_save (LanesVm *self, GCancellable *cancellable)
{
  g_autoptr (LanesLock) lock = NULL;
  gboolean was_saved = FALSE;
  LanesDomainState state;

  while (lanes_domain_read_state (self->uuid, &state, NULL) && state == LANES_DOMAIN_SAVED &&
         lanes_sleep (WATCH_INTERVAL, cancellable, NULL))
    was_saved = TRUE;

  /* It counts as paused from before its QEMU has started. */
  if (was_saved)
    lock = lanes_lock_acquire (&self->changing, cancellable, NULL);
  return lock != NULL;
}

GIOStream *
lanes_vm_accept (LanesVm *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesNetwork) network =
      ensure_network (self, error) ? g_object_ref (self->network) : NULL;
  GIOStream *connection;

  if (network == NULL)
    return NULL;
  while ((connection = lanes_network_accept (network, cancellable, error)) == NULL &&
         !g_cancellable_is_cancelled (cancellable) && outwait_save (self, cancellable))
    g_clear_error (error);
  return connection;
}

gboolean
lanes_vm_order (LanesVm *self,
                const LanesInitOrder *orders,
                gsize n_orders,
                gint64 time_limit,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, time_limit);
  g_autoptr (GIOStream) port = lanes_vm_connect (self, LANES_MACHINE_CLOCK, deadline, error);

  return (port != NULL && lanes_init_port_send (port, orders, n_orders, deadline, error)) ||
         lanes_deadline_explain (deadline, error, _ ("The guest did not answer."));
}

/* A guest that does not hear it is stopped from outside instead. */
void
lanes_vm_limit_disk (LanesVm *self, GCancellable *cancellable)
{
  LanesInitOrder order = { .verb = LANES_INIT_LIMIT_DISK };
  guint64 limit;

  if (!lanes_disk_limit_load (self->folder, &limit, NULL))
    return;
  limit = limit ?: G_MAXUINT64;
  order.room = limit - MIN (limit, lanes_disks_measure_overlay (self->folder));
  lanes_vm_order (self, &order, 1, LANES_NO_TIME_LIMIT, cancellable, NULL);
}

/* A limit that cannot be read counts as overrun. */
static LanesFill
read_fill (LanesVm *self)
{
  guint64 limit;

  if (!lanes_disk_limit_load (self->folder, &limit, NULL))
    return LANES_FILL_OVERRUN;
  return lanes_disk_limit_judge (limit, lanes_disks_measure_overlay (self->folder),
                                 lanes_vm_has_file (self, LANES_MACHINE_KIT));
}

/* A guest's clock stands still while it is paused. One that does not take the time is left with
 * the wrong one, which harms nobody else. */
gboolean
lanes_vm_apply_frozen (LanesVm *self, GCancellable *cancellable, GError **error)
{
  gboolean paused = self->frozen || read_fill (self) == LANES_FILL_OVERRUN;

  if (!lanes_vm_set_paused (self, paused, error))
    return FALSE;
  if (!paused)
    lanes_vm_order (self, NULL, 0, CLOCK_TIME_LIMIT, cancellable, NULL);
  return TRUE;
}

static gboolean
apply_frozen (LanesVm *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, cancellable, error);

  return lock != NULL && lanes_vm_apply_frozen (self, cancellable, error);
}

gboolean
lanes_vm_set_frozen (LanesVm *self, gboolean frozen, GCancellable *cancellable, GError **error)
{
  self->frozen = frozen;
  return apply_frozen (self, cancellable, error);
}

gboolean
lanes_vm_read_memory (LanesVm *self, guint64 *bytes, GError **error)
{
  return lanes_domain_read_memory (self->uuid, bytes, error);
}

void
lanes_vm_tell (LanesVm *self, const char *text)
{
  g_signal_emit (self, notice_signal, 0, text);
}

static void
wait_for_room (LanesVm *self, gboolean already_told, GCancellable *cancellable)
{
  if (!already_told)
    lanes_vm_tell (self,
                   _ ("The disk is full, so the VM stands still. Free some space and it goes on."));
  else if (lanes_disks_check_room (self->folder, NULL))
    apply_frozen (self, cancellable, NULL);
}

/* Returns the fill, and tells of one that is worse than @before. */
static LanesFill
watch_disk (LanesVm *self, LanesFill before, LanesDomainState state)
{
  LanesFill fill = read_fill (self);

  if (fill == LANES_FILL_OVERRUN && state == LANES_DOMAIN_RUNNING)
    apply_frozen (self, NULL, NULL);
  if (fill > before)
    {
      g_autoptr (GError) error = NULL;
      guint64 limit;
      g_autofree char *text = lanes_disk_limit_load (self->folder, &limit, &error)
                                  ? lanes_disk_limit_describe (limit, fill)
                                  : g_strdup (error->message);

      lanes_vm_tell (self, text);
    }
  return fill;
}

/* If Lanes is still here after a while, it was a logout, and the VM goes on where it was. */
static LANES_SUSPENDS gboolean
revive (LanesVm *self, GCancellable *cancellable)
{
  g_autoptr (LanesLock) lock = NULL;

  if (!lanes_sleep (SHUTDOWN_TIME, cancellable, NULL) ||
      (lock = lanes_lock_acquire (&self->changing, cancellable, NULL)) == NULL ||
      !lanes_vm_create_sockets (self, NULL) || !lanes_domain_revive (self->uuid, NULL))
    return FALSE;
  lanes_vm_tell (self, _ ("Libvirt saved the VM, as it does at a logout. Lanes has woken it."));
  return lanes_vm_apply_frozen (self, cancellable, NULL);
}

/* It asks, and does not wait for events, because a dead daemon sends none. */
char *
lanes_vm_wait_for_exit (LanesVm *self, GCancellable *cancellable)
{
  LanesDomainState state = LANES_DOMAIN_RUNNING;
  guint restarts = lanes_hypervisor_count_restarts ();
  gboolean reachable = TRUE;
  LanesFill fill = LANES_FILL_ROOMY;

  do
    {
      LanesDomainState previous = state;
      g_autoptr (GError) error = NULL;

      if (!lanes_domain_read_state (self->uuid, &state, &error) && reachable)
        lanes_vm_tell (self, error->message);
      reachable = error == NULL;
      if (!reachable || (state == LANES_DOMAIN_SAVED && revive (self, cancellable)))
        continue;
      if (state > LANES_DOMAIN_OUT_OF_DISK)
        return lanes_obituary_write (state, self->folder, cancellable);

      if (restarts != lanes_hypervisor_count_restarts ())
        lanes_vm_tell (
            self, _ ("The libvirt daemon stopped and was started again. The VM kept running."));
      restarts = lanes_hypervisor_count_restarts ();
      if (state == LANES_DOMAIN_OUT_OF_DISK)
        wait_for_room (self, previous == state, cancellable);
      fill = watch_disk (self, fill, state);
    }
  while (lanes_sleep (WATCH_INTERVAL, cancellable, NULL));
  return NULL;
}

gboolean
lanes_vm_unplug (LanesVm *self, GError **error)
{
  g_autoptr (LanesNetwork) network = g_steal_pointer (&self->network);
  gboolean removed = lanes_remove_tree (self->sockets, error);

  if (network != NULL)
    lanes_network_close (network);
  return removed;
}

gboolean
lanes_vm_destroy (LanesVm *self, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, NULL, NULL);

  /* The disk comes before the domain, so without one there is no need for libvirt. */
  return lanes_vm_unplug (self, error) &&
         (!lanes_disks_exist (self->folder) || lanes_domain_remove (self->uuid, self->name, error));
}
