/* Files in the lane, through the guest. A path in the lane is absolute, or from its home. */
#pragma once

#include "lanes-link.h"
#include "lanes-stage.h"

typedef struct
{
  const char *host_root;
  GPtrArray *entries;    /* of that tree, with its root first */
  const char *lane_path; /* what the root becomes, unless it is a file and this a folder */
  const char *name;      /* the file's name in that case */
  gboolean overwrite;
  gsize *sent; /* as for lanes_tree_send() */
} LanesPut;

/* @path, absolute and free of links, whether or not it exists. @is_folder may be NULL. */
LANES_SUSPENDS char *lanes_link_resolve_path (LanesLink *self,
                                              const char *path,
                                              gboolean *is_folder,
                                              GCancellable *cancellable,
                                              GError **error);

/* Up to @limit bytes from @offset on, and the size of the file. These two take a resolved path, and
 * refuse one that has come to lead elsewhere. */
LANES_SUSPENDS GBytes *lanes_link_read_file (LanesLink *self,
                                             const char *path,
                                             gint64 offset,
                                             gsize limit,
                                             gint64 *size,
                                             GCancellable *cancellable,
                                             GError **error);
LANES_SUSPENDS gboolean lanes_link_write_file (LanesLink *self,
                                               const char *path,
                                               GBytes *content,
                                               GCancellable *cancellable,
                                               GError **error);

/* What a folder holds, as LanesEntry without digests. @total counts those left out too. */
LANES_SUSPENDS GPtrArray *lanes_link_list_folder (LanesLink *self,
                                                  const char *path,
                                                  guint *total,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* As lanes_tree_scan(). */
LANES_SUSPENDS GPtrArray *lanes_link_scan_tree (LanesLink *self,
                                                const char *root,
                                                const char *const *exclude,
                                                GCancellable *cancellable,
                                                GError **error);

/* Fetches @entries of the lane's tree, to wait beside @host_root. */
LANES_SUSPENDS LanesStage *lanes_link_get_tree (LanesLink *self,
                                                const char *root,
                                                GPtrArray *entries,
                                                const char *host_root,
                                                GCancellable *cancellable,
                                                GError **error);

/* Returns the path that the root has got in the lane. */
LANES_SUSPENDS char *lanes_link_put_tree (LanesLink *self,
                                          const LanesPut *put,
                                          GCancellable *cancellable,
                                          GError **error);
