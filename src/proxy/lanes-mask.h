/* Overwrites secrets with asterisks in a stream of bytes, keeping its length. */
#pragma once

#include <glib.h>

typedef struct _LanesMask LanesMask;

/* Takes @spellings. */
LanesMask *lanes_mask_new (GStrv spellings);
void lanes_mask_free (LanesMask *self);

/* Masks a text that stands alone. */
void lanes_mask_apply (LanesMask *self, char *text, gsize size);

/* Masks the next piece of the stream. An ending that may be the start of a secret moves to the
 * next piece; an empty @piece ends the stream and gets what was kept back. */
void lanes_mask_filter (LanesMask *self, GByteArray *piece);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesMask, lanes_mask_free)
