/* One VM lane's domain and sockets. It holds no state of the guest's, so a new one for the same
 * lane takes up where an earlier daemon's left off.
 *
 * Its signal "notice" (const char *text) tells the person what became of it.
 */
#pragma once

#include "lanes-backend.h"
#include "lanes-machine.h"

/* What becomes of a copy whose memory does not restore. */
typedef enum
{
  LANES_FALLBACK_NONE,
  LANES_FALLBACK_FILES, /* it boots from its disk, and says so */
} LanesFallback;

#define LANES_TYPE_VM (lanes_vm_get_type ())
G_DECLARE_FINAL_TYPE (LanesVm, lanes_vm, LANES, VM, GObject)

LanesVm *lanes_vm_new (LanesTier tier, const char *id);
const char *lanes_vm_get_id (LanesVm *self);
const char *lanes_vm_get_folder (LanesVm *self);

/* Gives @machine its name and folders, makes its disks and starts it. */
LANES_SUSPENDS gboolean lanes_vm_start (LanesVm *self,
                                        LanesMachine machine,
                                        GCancellable *cancellable,
                                        GError **error);

/* As the backend's methods of these names. A save is a @folder that exists. */
LANES_SUSPENDS gboolean lanes_vm_park (LanesVm *self,
                                       LanesKeep keep,
                                       GCancellable *cancellable,
                                       GError **error);
LANES_SUSPENDS gboolean lanes_vm_wake (LanesVm *self,
                                       LanesMachine machine,
                                       LanesKeep keep,
                                       GCancellable *cancellable,
                                       GError **error);
LANES_SUSPENDS gboolean lanes_vm_save (LanesVm *self,
                                       const char *folder,
                                       GCancellable *cancellable,
                                       GError **error);
LANES_SUSPENDS gboolean lanes_vm_start_from (LanesVm *self,
                                             LanesMachine machine,
                                             const char *folder,
                                             LanesFallback fallback,
                                             GCancellable *cancellable,
                                             GError **error);

/* A twin has the random state and the name of another guest. Renewing gives it its own, and does
 * nothing to any other VM. The mark is on disk, so that no daemon opens a twin's wire. */
gboolean lanes_vm_mark_as_twin (LanesVm *self, GError **error);
LANES_SUSPENDS gboolean lanes_vm_renew (LanesVm *self, GCancellable *cancellable, GError **error);

/* Tells a guest with the kit what room its limit leaves it, once it has booted. */
LANES_SUSPENDS void lanes_vm_limit_disk (LanesVm *self, GCancellable *cancellable);

/* @socket is LANES_MACHINE_WIRE or LANES_MACHINE_SCREEN. */
LANES_SUSPENDS GIOStream *
lanes_vm_connect (LanesVm *self, const char *socket, GCancellable *cancellable, GError **error);

LANES_SUSPENDS GIOStream *
lanes_vm_accept (LanesVm *self, GCancellable *cancellable, GError **error);
LANES_SUSPENDS gboolean lanes_vm_set_frozen (LanesVm *self,
                                             gboolean frozen,
                                             GCancellable *cancellable,
                                             GError **error);
LANES_SUSPENDS gboolean lanes_vm_read_memory (LanesVm *self, guint64 *bytes, GError **error);

/* Why it stopped, in a sentence. NULL if cancelled. */
LANES_SUSPENDS char *lanes_vm_wait_for_exit (LanesVm *self, GCancellable *cancellable);

/* Removes all but the lane's folder. */
LANES_SUSPENDS gboolean lanes_vm_destroy (LanesVm *self, GError **error);
