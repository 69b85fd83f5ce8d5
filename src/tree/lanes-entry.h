/* One thing in a tree of files, and lists of them on a stream. Reading and writing block. */
#pragma once

#include <gio/gio.h>

#define LANES_TREE_MAX_ENTRIES 100000
#define LANES_TREE_MAX_BYTES (G_GUINT64_CONSTANT (4) << 30)
#define LANES_TREE_MAX_DEPTH 64

/* These numbers are on the wire and on disk. */
typedef enum
{
  LANES_ENTRY_ABSENT = 0,
  LANES_ENTRY_FILE = 1,
  LANES_ENTRY_FOLDER = 2,
  LANES_ENTRY_LINK = 3,
  LANES_ENTRY_OTHER = 4, /* cannot be copied: a device, a socket, unreadable, or oddly named */
} LanesEntryKind;

typedef struct
{
  char *path; /* below the tree's root, which itself is "" */
  LanesEntryKind kind;
  gboolean executable;
  guint64 size;
  char *content; /* a file's SHA-256, a link's target, or "" */
} LanesEntry;

LanesEntry *lanes_entry_new (const char *path, LanesEntryKind kind);
LanesEntry *lanes_entry_copy (const LanesEntry *self);
void lanes_entry_free (LanesEntry *self);

/* Whether the two hold the same, wherever they are. */
gboolean lanes_entry_equal (const LanesEntry *a, const LanesEntry *b);

/* Whether @name is one step of a path, in UTF-8 and without control characters. */
gboolean lanes_entry_name_is_valid (const char *name);

/* A GPtrArray that owns its LanesEntry. */
GPtrArray *lanes_entries_new (void);

gboolean lanes_entries_write (GPtrArray *entries,
                              GOutputStream *stream,
                              GCancellable *cancellable,
                              GError **error);

/* Refuses a list that is too long, or has a path twice or one that could leave the root. Unless it
 * is @partial, it must be a whole tree within the limits, with each path below one of its folders.
 */
GPtrArray *lanes_entries_read (GInputStream *stream,
                               gboolean partial,
                               GCancellable *cancellable,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesEntry, lanes_entry_free)
