/* Starting a microVM from a saved guest whose browser is up, and which has never served a lane.
 *
 * A snapshot is a folder in its image's, named by a hash of all that has to match. It holds nothing
 * of any lane, so all instances share it. The first lane that misses one boots, is saved before its
 * wire is opened for the lane, and runs on. Only the most recently used are kept.
 */
#pragma once

#include "lanes-vm.h"

/* How much longer the lane that makes one may take. A guest that is still busy is saved as it is.
 */
#define LANES_SNAPSHOT_REST_SECONDS(kvm) ((kvm) ? 20 : 240)

typedef struct
{
  const LanesImage *image;
  LanesKind kind;
  const char *authority; /* the gate's certificate, which a browser reads only when it starts */
} LanesSnapshotSpec;

/* As lanes_vm_start(). */
LANES_SUSPENDS gboolean lanes_snapshot_start (const LanesSnapshotSpec *spec,
                                              LanesVm *vm,
                                              LanesMachine machine,
                                              GCancellable *cancellable,
                                              GError **error);
