/* A memory cgroup, in either version of the kernel's interface: a container's own, or the parent of
 * all containers of this instance. */
#pragma once

#include <glib.h>

typedef struct _LanesCgroup LanesCgroup;

/* The option that has podman make a container's cgroup in the parent. */
char *lanes_cgroup_dup_parent_option (gboolean by_systemd);

/* Removes the parent, unless it is systemd's to remove. FALSE while a process is still in it. */
gboolean lanes_cgroup_remove_parent (void);

/* The cgroup that holds @pid to @limit bytes or fewer. NULL if the kernel does no such thing, or if
 * the cgroup is not the own one of the container @container_id. */
LanesCgroup *lanes_cgroup_find (GPid pid, const char *container_id, guint64 limit);

/* NULL if the container was made somewhere else. */
LanesCgroup *lanes_cgroup_open_parent (const LanesCgroup *self);
void lanes_cgroup_free (LanesCgroup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesCgroup, lanes_cgroup_free)

/* Memory in use, without the file cache, which the kernel can drop. */
guint64 lanes_cgroup_read_memory (const LanesCgroup *self);

/* G_MAXUINT64 for none. The kernel may refuse a new one, and then the old one stays. */
guint64 lanes_cgroup_read_limit (const LanesCgroup *self);
void lanes_cgroup_write_limit (const LanesCgroup *self, guint64 bytes);

/* Whether it has ever been at its own limit. */
gboolean lanes_cgroup_has_been_full (const LanesCgroup *self);

/* How many processes the kernel has ended for want of memory. */
guint64 lanes_cgroup_count_kills (const LanesCgroup *self);
