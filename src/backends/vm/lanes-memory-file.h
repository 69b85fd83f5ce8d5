/* A guest's memory and devices in a folder: libvirt's save file, and a record that makes it whole.
 *
 * Libvirt restores only the domain that the file's header names. So the record keeps that domain's
 * description with gaps for all that differs between lanes, and the header is written anew, under a
 * lock, for each restore. The rest never changes, has a checksum, and is shared by hard links.
 */
#pragma once

#include "lanes-machine.h"

#define LANES_MEMORY_FILE "memory"
#define LANES_MEMORY_RECORD "memory.json"
#define LANES_MEMORY_VERSION 1

gboolean lanes_memory_file_exists (const char *folder);
gboolean lanes_memory_file_remove (const char *folder, GError **error);

/* Saves the domain, which is paused and stays so. Of @machine, only its name, UUID and two folders
 * are read. */
LANES_SUSPENDS gboolean lanes_memory_file_write (const char *folder,
                                                 const LanesMachine *machine,
                                                 GError **error);

/* Makes the domain of @machine, paused. Memory that is damaged or does not fit it is refused. */
LANES_SUSPENDS gboolean lanes_memory_file_restore (const char *folder,
                                                   const LanesMachine *machine,
                                                   GCancellable *cancellable,
                                                   GError **error);

/* Adds to @checksum, a CRC-32, the file at @path from @offset on. Blocks. */
gboolean
lanes_checksum_add_file (guint32 *checksum, const char *path, goffset offset, GError **error);
