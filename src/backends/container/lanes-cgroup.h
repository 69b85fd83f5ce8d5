/* The memory cgroup of a container, in either version of the kernel's interface. */
#pragma once

#include <glib.h>

typedef struct _LanesCgroup LanesCgroup;

/* The cgroup that holds @pid to @limit bytes or fewer. NULL if the kernel does no such thing, or if
 * the cgroup is not the own one of the container @container_id. */
LanesCgroup *lanes_cgroup_find (GPid pid, const char *container_id, guint64 limit);
void lanes_cgroup_free (LanesCgroup *self);

/* Memory in use, without the file cache that the kernel would drop first. */
guint64 lanes_cgroup_read_memory (const LanesCgroup *self);

/* How many processes the kernel has ended for want of memory. */
guint64 lanes_cgroup_count_kills (const LanesCgroup *self);
