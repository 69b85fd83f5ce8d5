/* A VM on its way to disk and back: parking, waking, saving and starting as a copy. */
#include "config.h"

#include "lanes-vm-private.h"

#include "lanes-disks.h"
#include "lanes-error.h"
#include "lanes-hypervisor.h"
#include "lanes-layout.h"
#include "lanes-memory-file.h"
#include "lanes-token.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* In the folder of a VM that shares its random state with another. */
#define TWIN_MARK "twin"

static void
tell_of (LanesVm *self, const char *what, const GError *cause)
{
  g_autofree char *text = g_strjoin (" ", what, cause->message, NULL);

  lanes_vm_tell (self, text);
}

/* Leaves the domain paused, with its files on its disk. A frozen one runs for that moment, without
 * which QEMU would not save it a second time either. A guest cannot escape a park by not answering.
 */
static LANES_SUSPENDS gboolean
bring_to_rest (LanesVm *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (!lanes_disks_check_room (self->folder, error) || !lanes_vm_set_paused (self, FALSE, error))
    return FALSE;
  if (lanes_vm_has_file (self, LANES_MACHINE_KIT))
    lanes_vm_order (self, &(LanesInitOrder){ .verb = LANES_INIT_SYNC }, 1, LANES_ORDER_TIME_LIMIT,
                    cancellable, &cause);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (cause != NULL)
    tell_of (self, _ ("The lane’s newest files may be only in its memory, and not on its disk."),
             cause);
  return lanes_vm_set_paused (self, TRUE, error);
}

static LANES_SUSPENDS gboolean
write_memory (LanesVm *self, const char *folder, GError **error)
{
  LanesMachine machine = { 0 };

  lanes_vm_identify (self, &machine);
  return lanes_memory_file_write (folder, &machine, error);
}

gboolean
lanes_vm_park (LanesVm *self, LanesKeep keep, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, cancellable, error);
  gboolean active;

  if (lock == NULL || !lanes_vm_check_active (self, &active, error))
    return FALSE;
  if (!active && keep == LANES_KEEP_MEMORY && !lanes_memory_file_exists (self->folder))
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The VM has stopped, so its memory cannot be saved."));

  if (active && !(bring_to_rest (self, cancellable, error) &&
                  (keep == LANES_KEEP_FILES || write_memory (self, self->folder, error)) &&
                  lanes_disks_flush (self->folder, error) && lanes_domain_stop (self->uuid, error)))
    {
      lanes_vm_apply_frozen (self, NULL, NULL);
      return FALSE;
    }
  lanes_vm_unplug (self, NULL);
  return TRUE;
}

static LANES_SUSPENDS gboolean
restore (LanesVm *self,
         const char *folder,
         const LanesMachine *machine,
         GCancellable *cancellable,
         GError **error)
{
  return lanes_vm_create_sockets (self, error) &&
         lanes_memory_file_restore (folder, machine, cancellable, error);
}

gboolean
lanes_vm_wake (LanesVm *self,
               LanesMachine machine,
               LanesKeep keep,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, cancellable, error);
  g_autoptr (GError) cause = NULL;
  gboolean active;

  lanes_vm_identify (self, &machine);
  if (lock == NULL || !lanes_vm_check_active (self, &active, error) ||
      !lanes_disks_check_room (self->folder, error))
    return FALSE;

  /* It is active if a daemon died half-way through a park or a wake. */
  if (!active &&
      !(keep == LANES_KEEP_MEMORY ? restore (self, self->folder, &machine, cancellable, error)
                                  : lanes_vm_power_on (self, &machine, error)))
    return FALSE;

  if (!lanes_vm_let_run (self, NULL, error))
    return FALSE;

  /* The lane is awake, so nothing can count as a failure any more. */
  if (keep == LANES_KEEP_MEMORY && machine.has_guest &&
      !lanes_vm_order (self, NULL, 0, LANES_ORDER_TIME_LIMIT, cancellable, &cause))
    tell_of (self, _ ("The lane’s clock could not be set."), cause);
  return TRUE;
}

gboolean
lanes_vm_save (LanesVm *self, const char *folder, GCancellable *cancellable, GError **error)
{
  static const char *const memory[] = { LANES_MEMORY_FILE, LANES_MEMORY_RECORD, NULL };
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, cancellable, error);
  gboolean active;
  gboolean saved;

  if (lock == NULL || !lanes_vm_check_active (self, &active, error))
    return FALSE;

  saved = (active ? bring_to_rest (self, cancellable, error) && write_memory (self, folder, error)
                  : lanes_disks_share (self->folder, folder, memory, cancellable, error)) &&
          lanes_disks_copy (self->folder, folder, cancellable, error);
  if (active)
    lanes_vm_apply_frozen (self, NULL, NULL);
  return saved && lanes_disks_flush (folder, error);
}

gboolean
lanes_vm_mark_as_twin (LanesVm *self, GError **error)
{
  g_autofree char *path = g_build_filename (self->folder, TWIN_MARK, NULL);

  return g_file_set_contents (path, "", 0, error);
}

gboolean
lanes_vm_renew (LanesVm *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = g_build_filename (self->folder, TWIN_MARK, NULL);
  LanesInitOrder order = { .verb = LANES_INIT_RENEW };
  g_autofree char *seed = NULL;

  if (!lanes_vm_has_file (self, TWIN_MARK))
    return TRUE;

  seed = lanes_token_new (sizeof order.seed / 2);
  memcpy (order.seed, seed, sizeof order.seed);
  g_snprintf (order.host_name, sizeof order.host_name, LANES_GUEST_HOSTNAME "-%s", self->id);
  if (lanes_vm_order (self, &order, 1, LANES_ORDER_TIME_LIMIT, cancellable, error))
    return g_unlink (path) == 0 || lanes_fail_errno (error, _ ("Could not remove %s"), path);

  g_prefix_error (error, "%s ", _ ("The copy could not be given random numbers of its own."));
  return FALSE;
}

static LANES_SUSPENDS gboolean
go_on_as_twin (LanesVm *self, gboolean has_guest, GCancellable *cancellable, GError **error)
{
  if (has_guest)
    return lanes_vm_mark_as_twin (self, error) && lanes_vm_let_run (self, cancellable, error) &&
           lanes_vm_renew (self, cancellable, error);

  lanes_vm_tell (self,
                 _ ("This copy has no Lanes kit, so Lanes cannot reseed its random numbers, set "
                    "its clock or rename it. It may make the same keys as its original."));
  return lanes_vm_let_run (self, cancellable, error);
}

gboolean
lanes_vm_start_from (LanesVm *self,
                     LanesMachine machine,
                     const char *folder,
                     LanesFallback fallback,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GError) cause = NULL;

  lanes_vm_identify (self, &machine);
  if (!lanes_disks_copy (folder, self->folder, cancellable, error))
    return FALSE;

  if (restore (self, folder, &machine, cancellable,
               fallback == LANES_FALLBACK_NONE ? error : &cause))
    return go_on_as_twin (self, machine.has_guest, cancellable, error);
  if (fallback == LANES_FALLBACK_NONE || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  tell_of (self,
           _ ("The lane starts from its saved files, without the programs that were running."),
           cause);
  return lanes_vm_power_on (self, &machine, error) && lanes_vm_let_run (self, cancellable, error);
}
