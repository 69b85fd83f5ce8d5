/* One microVM that lanes share, and the conversation with lanes-keeper in it.
 *
 * To the microVM backend it is one lane. Its lanes are named by id, and each must be on its roll.
 * It runs while any of them is awake, is saved to disk when the last parks, and is destroyed when
 * the last leaves.
 */
#pragma once

#include "lanes-backend.h"
#include "lanes-link.h"
#include "lanes-roll.h"

#define LANES_TYPE_SHARED_VM (lanes_shared_vm_get_type ())
G_DECLARE_FINAL_TYPE (LanesSharedVm, lanes_shared_vm, LANES, SHARED_VM, GObject)

/* Takes @roll. With @plan the VM is new, and boots for its first lane. */
LanesSharedVm *lanes_shared_vm_new (LanesRoll *roll, const LanesPlan *plan);
LanesRoll *lanes_shared_vm_get_roll (LanesSharedVm *self);

/* Whether its last lane is leaving, so that no other may join. */
gboolean lanes_shared_vm_is_closing (LanesSharedVm *self);

/* Starts or wakes a lane, and the VM first if need be. @arguments are those of the keeper's
 * request. LANES_KEEP_FILES starts the lane afresh, and boots a VM whose saved memory does not
 * restore.
 * @resumed tells whether the lane still had its programs. */
LANES_SUSPENDS gboolean lanes_shared_vm_start (LanesSharedVm *self,
                                               const char *id,
                                               JsonObject *arguments,
                                               LanesKeep keep,
                                               gboolean *resumed,
                                               GCancellable *cancellable,
                                               GError **error);

LANES_SUSPENDS gboolean lanes_shared_vm_set_frozen (LanesSharedVm *self,
                                                    const char *id,
                                                    gboolean frozen,
                                                    GCancellable *cancellable,
                                                    GError **error);
LANES_SUSPENDS gboolean lanes_shared_vm_park (LanesSharedVm *self,
                                              const char *id,
                                              GCancellable *cancellable,
                                              GError **error);
LANES_SUSPENDS gboolean lanes_shared_vm_remove (LanesSharedVm *self,
                                                const char *id,
                                                GError **error);

/* Sends the keeper the request @name about the lane @id. @arguments and @reply may be NULL. If the
 * VM has stopped, the error says why. */
LANES_SUSPENDS GIOStream *lanes_shared_vm_ask (LanesSharedVm *self,
                                               const char *id,
                                               const char *name,
                                               JsonObject *arguments,
                                               JsonObject **reply,
                                               GCancellable *cancellable,
                                               GError **error);

/* Why the VM stopped by itself, or NULL. */
const char *lanes_shared_vm_get_obituary (LanesSharedVm *self);
