/* Files on their way into a tree. They wait in a hidden folder until every one has arrived and
 * matches its digest, so a failed copy changes nothing. Everything blocks. */
#pragma once

#include "lanes-tree.h"

typedef struct _LanesStage LanesStage;

/* Reads the bytes of @entries, as lanes_tree_send() writes them, onto the disk that holds @root. */
LanesStage *lanes_stage_receive (const char *root,
                                 GPtrArray *entries,
                                 GInputStream *stream,
                                 GCancellable *cancellable,
                                 GError **error);

/* Where the file at @index of the entries waits. */
char *lanes_stage_dup_path (LanesStage *self, guint index);

/* Puts the entry at @index in its place; an absent one removes what is there. Without @replace,
 * something that is there already is an error. A file that is replaced keeps its permissions. */
gboolean lanes_stage_commit (LanesStage *self, guint index, gboolean replace, GError **error);

/* Removes all that was not committed. */
void lanes_stage_free (LanesStage *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesStage, lanes_stage_free)
