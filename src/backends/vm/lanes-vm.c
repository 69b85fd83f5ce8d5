#include "config.h"

#include "lanes-vm.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-disks.h"
#include "lanes-error.h"
#include "lanes-hypervisor.h"
#include "lanes-lane-folder.h"
#include "lanes-network.h"
#include "lanes-obituary.h"
#include "lanes-paths.h"
#include "lanes-stream.h"

#include <glib/gi18n.h>

#define WATCH_INTERVAL 1000
#define CLOCK_TIME_LIMIT 5000

struct _LanesVm
{
  GObject parent_instance;

  char *id;
  char *name;
  char *uuid;
  char *folder;
  char *sockets;
  LanesNetwork *network;

  LanesLock changing;
  gboolean frozen;
};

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

static gboolean
has_file (LanesVm *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static gboolean
ensure_network (LanesVm *self, GError **error)
{
  if (has_file (self, LANES_MACHINE_KIT))
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("This lane has no network card."));
  if (self->network == NULL)
    self->network = lanes_network_new (self->sockets, error);
  return self->network != NULL;
}

gboolean
lanes_vm_start (LanesVm *self, LanesMachine machine, GCancellable *cancellable, GError **error)
{
  g_autofree char *xml = NULL;

  machine.name = self->name;
  machine.uuid = self->uuid;
  machine.folder = self->folder;
  machine.sockets = self->sockets;
  xml = lanes_machine_to_xml (&machine);

  if (!lanes_folder_ensure (LANES_FOLDER_SHARED_RUNTIME, error))
    return FALSE;
  if (g_mkdir_with_parents (self->sockets, 0700) < 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), self->sockets);
  if (!lanes_disks_create (&machine, cancellable, error) || !lanes_domain_start (xml, error))
    return FALSE;
  return machine.has_guest || (ensure_network (self, error) &&
                               lanes_network_plug_in (self->network, cancellable, error));
}

GIOStream *
lanes_vm_connect (LanesVm *self, const char *socket, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = g_build_filename (self->sockets, socket, NULL);

  return lanes_stream_connect (path, cancellable, error);
}

GIOStream *
lanes_vm_accept (LanesVm *self, GCancellable *cancellable, GError **error)
{
  return ensure_network (self, error) ? lanes_network_accept (self->network, cancellable, error)
                                      : NULL;
}

/* A guest's clock stands still while it is paused. lanes-init sets it and answers with one byte.
 * A guest that does not is left with the wrong time, which harms nobody else. */
static void
set_clock (LanesVm *self, GCancellable *cancellable)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, CLOCK_TIME_LIMIT);
  g_autoptr (GIOStream) port = lanes_vm_connect (self, LANES_MACHINE_CLOCK, deadline, NULL);
  gint64 now = g_get_real_time ();
  char answer;

  if (port != NULL &&
      lanes_stream_write (g_io_stream_get_output_stream (port), &now, sizeof now, deadline, NULL))
    lanes_stream_read (g_io_stream_get_input_stream (port), &answer, 1, deadline, NULL);
}

static gboolean
apply_frozen (LanesVm *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, cancellable, error);
  gboolean frozen = self->frozen;

  if (lock == NULL || !lanes_domain_set_paused (self->uuid, frozen, error))
    return FALSE;
  if (!frozen)
    set_clock (self, cancellable);
  return TRUE;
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

static void
tell (LanesVm *self, const char *text)
{
  g_signal_emit (self, notice_signal, 0, text);
}

static void
wait_for_room (LanesVm *self, gboolean already_told, GCancellable *cancellable)
{
  if (!already_told)
    tell (self, _ ("The disk is full, so the VM stands still. Free some space and it goes on."));
  else if (lanes_disks_check_room (self->folder, NULL))
    apply_frozen (self, cancellable, NULL);
}

/* It asks, and does not wait for events, because a dead daemon sends none. */
char *
lanes_vm_wait_for_exit (LanesVm *self, GCancellable *cancellable)
{
  LanesDomainState state = LANES_DOMAIN_RUNNING;
  guint restarts = lanes_hypervisor_count_restarts ();
  gboolean reachable = TRUE;

  do
    {
      LanesDomainState previous = state;
      g_autoptr (GError) error = NULL;

      if (!lanes_domain_read_state (self->uuid, &state, &error) && reachable)
        tell (self, error->message);
      reachable = error == NULL;
      if (!reachable)
        continue;
      if (state > LANES_DOMAIN_OUT_OF_DISK)
        return lanes_obituary_write (state, self->folder, cancellable);

      if (restarts != lanes_hypervisor_count_restarts ())
        tell (self, _ ("The libvirt daemon stopped and was started again. The VM kept running."));
      restarts = lanes_hypervisor_count_restarts ();
      if (state == LANES_DOMAIN_OUT_OF_DISK)
        wait_for_room (self, previous == state, cancellable);
    }
  while (lanes_sleep (WATCH_INTERVAL, cancellable, NULL));
  return NULL;
}

gboolean
lanes_vm_destroy (LanesVm *self, GError **error)
{
  if (self->network != NULL)
    lanes_network_close (self->network);

  /* The disk comes before the domain, so without one there is no need for libvirt. */
  if (has_file (self, LANES_MACHINE_DISK) && !lanes_domain_remove (self->uuid, self->name, error))
    return FALSE;
  return lanes_remove_tree (self->sockets, error);
}
