/* One lane of a shared VM, as its keeper sees it: a folder, a cgroup and the guest that runs in
 * them.
 *
 * The folder is all that outlives the VM's memory, and the lane can be started again from it.
 */
#pragma once

#include "lanes-fiber.h"

#define LANES_TYPE_MEMBER (lanes_member_get_type ())
G_DECLARE_FINAL_TYPE (LanesMember, lanes_member, LANES, MEMBER, GObject)

typedef struct
{
  guint64 memory;   /* the cap */
  guint64 reserved; /* what the others cannot squeeze out of it */
  guint cpus;       /* 0: no cap */
} LanesAllowance;

/* Mounts the cgroups, and keeps some of the VM's memory out of all members' reach. */
gboolean lanes_members_prepare (GError **error);

LanesMember *lanes_member_new (const char *id);

/* Makes the lane's home unless it has one, and starts its guest. */
LANES_SUSPENDS gboolean lanes_member_start (LanesMember *self,
                                            const LanesAllowance *allowance,
                                            GError **error);

/* Ends all its processes. Removing also takes its files. */
LANES_SUSPENDS gboolean lanes_member_stop (LanesMember *self, GError **error);
LANES_SUSPENDS gboolean lanes_member_remove (LanesMember *self, GError **error);

gboolean lanes_member_is_running (LanesMember *self);

/* Once it no longer runs: the guest's exit status, or 128 and the signal that ended it. */
int lanes_member_get_exit_code (LanesMember *self);

gboolean lanes_member_allow (LanesMember *self, const LanesAllowance *allowance, GError **error);
LANES_SUSPENDS gboolean lanes_member_set_frozen (LanesMember *self,
                                                 gboolean frozen,
                                                 GCancellable *cancellable,
                                                 GError **error);

/* A new wire to its guest. */
LANES_SUSPENDS GIOStream *
lanes_member_connect (LanesMember *self, GCancellable *cancellable, GError **error);

/* The memory that it shares with no other member. */
guint64 lanes_member_read_memory (LanesMember *self);

/* How many of its processes the kernel has ended for want of memory. */
guint64 lanes_member_count_kills (LanesMember *self);
