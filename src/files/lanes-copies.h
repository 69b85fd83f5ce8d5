/* What was copied into a lane, from where, and as it was then: the base of every review.
 *
 * It is kept in a file on the host, out of the lane's reach. Loading and saving block.
 */
#pragma once

#include "lanes-entry.h"

/* A place in a lane and its counterpart on the host, both absolute. */
typedef struct
{
  char *lane_root;
  char *host_root;
  GStrv exclude;
  GHashTable *entries; /* path → LanesEntry, as both sides last had it */
} LanesCopy;

/* A GPtrArray of LanesCopy. It is empty if there is no file. */
GPtrArray *lanes_copies_load (const char *path, GError **error);
gboolean lanes_copies_save (GPtrArray *copies, const char *path, GError **error);

/* The copy of which these two are the same part, or NULL. @below is that part's path in it. */
LanesCopy *lanes_copies_find (GPtrArray *copies,
                              const char *lane_root,
                              const char *host_root,
                              const char **below);

/* Adds an empty copy, in place of any at or below @lane_root. */
LanesCopy *lanes_copies_add (GPtrArray *copies,
                             const char *lane_root,
                             const char *host_root,
                             const char *const *exclude);

/* The entry of the part @below, or NULL. Its own path is the one in the whole copy. */
const LanesEntry *lanes_copy_get (LanesCopy *self, const char *below, const char *path);

/* Notes that both sides now have @entry, which may be absent, in the part @below. */
void lanes_copy_set (LanesCopy *self, const char *below, const LanesEntry *entry);

/* What follows @root in @path, or NULL if @path is neither @root nor below it. */
const char *lanes_path_get_below (const char *root, const char *path);
