/* A tree of files on this machine, host or lane, named by the absolute path of its root.
 *
 * No link at or below the root is ever followed, so nothing here can reach outside it. The root
 * may be a single file. Everything blocks: call it from a worker thread.
 */
#pragma once

#include "lanes-entry.h"

/* A descriptor that is closed with its scope; -1 for none. */
typedef int LanesFd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (LanesFd, close, -1)

/* @path, made absolute against @base and free of links as far as it exists. */
char *lanes_tree_resolve (const char *path, const char *base);

/* The whole path of the entry @path. */
char *lanes_tree_join (const char *root, const char *path);

/* Whether @path or a folder above it matches one of @patterns, by its name or by its path. */
gboolean lanes_tree_excludes (const char *const *patterns, const char *path);

/* Everything that is not excluded, each folder before what it holds, in the order of the names. */
GPtrArray *lanes_tree_scan (const char *root,
                            const char *const *exclude,
                            GCancellable *cancellable,
                            GError **error);

/* What the folder @root itself holds, by name and without digests. */
GPtrArray *lanes_tree_list (const char *root, GError **error);

/* What is at @path now. Below a link or a file, that is LANES_ENTRY_OTHER. */
LanesEntry *lanes_tree_look (const char *root, const char *path, GCancellable *cancellable);

/* These return -1 and set errno. The first opens the folder that holds @path, and gives the name
 * in it; the second opens a regular file for reading. */
int lanes_tree_open_parent (const char *root, const char *path, gboolean create, char **name);
int lanes_tree_open_file (const char *root, const char *path);

/* Writes the bytes of the files among @entries, one after another. @sent, which may be NULL, counts
 * them atomically. */
gboolean lanes_tree_send (const char *root,
                          GPtrArray *entries,
                          GOutputStream *stream,
                          gsize *sent,
                          GCancellable *cancellable,
                          GError **error);
