/* A VM lane's own disks: an overlay on its image, the kit, and its UEFI variables. */
#pragma once

#include "lanes-machine.h"

/* Whether the disk that holds @folder has room for a guest to run. The error names the fix. */
gboolean lanes_disks_check_room (const char *folder, GError **error);

LANES_SUSPENDS gboolean lanes_disks_create (const LanesMachine *machine,
                                            GCancellable *cancellable,
                                            GError **error);

/* Whether @folder has a whole set. The overlay is the last to come and the first to go. */
gboolean lanes_disks_exist (const char *folder);
gboolean lanes_disks_remove (const char *folder, GError **error);

/* Nothing may write to those in @from meanwhile. */
LANES_SUSPENDS gboolean lanes_disks_copy (const char *from,
                                          const char *to,
                                          GCancellable *cancellable,
                                          GError **error);

/* Gives @to those of @names, files that never change, which @from has. */
LANES_SUSPENDS gboolean lanes_disks_share (const char *from,
                                           const char *to,
                                           const char *const *names,
                                           GCancellable *cancellable,
                                           GError **error);

/* Returns once they would survive a power cut. */
LANES_SUSPENDS gboolean lanes_disks_flush (const char *folder, GError **error);

/* The room that the overlay takes on the host. */
guint64 lanes_disks_measure_overlay (const char *folder);

/* Opens @path, and waits until no other descriptor of any process has it locked. Or -1. */
LANES_SUSPENDS int
lanes_disks_open_locked (const char *path, int flags, GCancellable *cancellable, GError **error);
