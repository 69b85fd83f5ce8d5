/* Which files should not cross a lane's wall unnoticed. Pure, and best effort. */
#pragma once

#include "lanes-entry.h"

/* How much of a file's start is searched for a key. */
#define LANES_HAZARD_HEAD_BYTES (64 * 1024)

/* Why the file at the absolute @path, which begins with @head, should stay on the host; or NULL. */
const char *lanes_hazard_of_secret (const char *path, const char *head, gsize size);

/* How @entry, written to the absolute @path on the host over @old, may get to run there; or NULL.
 */
const char *
lanes_hazard_of_running (const char *path, const LanesEntry *entry, const LanesEntry *old);

/* Whether the link @entry leads to a place inside its tree, whatever other such links exist. */
gboolean lanes_hazard_link_stays_inside (const LanesEntry *entry);
