/* One VM lane's domain and sockets. It holds no state of the guest's, so a new one for the same
 * lane takes up where an earlier daemon's left off.
 *
 * Its signal "notice" (const char *text) comes while someone waits for its exit.
 */
#pragma once

#include "lanes-machine.h"

#define LANES_TYPE_VM (lanes_vm_get_type ())
G_DECLARE_FINAL_TYPE (LanesVm, lanes_vm, LANES, VM, GObject)

LanesVm *lanes_vm_new (LanesTier tier, const char *id);
const char *lanes_vm_get_id (LanesVm *self);

/* Gives @machine its name and folders, makes its disks and starts it. */
LANES_SUSPENDS gboolean lanes_vm_start (LanesVm *self,
                                        LanesMachine machine,
                                        GCancellable *cancellable,
                                        GError **error);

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
