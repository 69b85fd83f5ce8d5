/* A container's disk: what it has written, and its cap. Few file systems have a quota that an
 * ordinary user could set, so the cap is kept by looking. */
#pragma once

#include "lanes-ward.h"

/* @layer is the folder of the container's own files. */
LANES_SUSPENDS guint64 lanes_quota_measure (LanesWard *ward, const char *layer);

/* Until @cancellable fires. When the container passes @cap, the process that is writing is ended.
 * If it then still grows, @ward tells of LANES_BREACH_DISK. */
LANES_SUSPENDS void
lanes_quota_enforce (LanesWard *ward, const char *layer, guint64 cap, GCancellable *cancellable);
