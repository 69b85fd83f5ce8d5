/* A VM lane's own disks: an overlay on its image, the kit, and its UEFI variables. */
#pragma once

#include "lanes-machine.h"

/* Whether the disk that holds @folder has room for a guest to run. The error names the fix. */
gboolean lanes_disks_check_room (const char *folder, GError **error);

LANES_SUSPENDS gboolean lanes_disks_create (const LanesMachine *machine,
                                            GCancellable *cancellable,
                                            GError **error);
