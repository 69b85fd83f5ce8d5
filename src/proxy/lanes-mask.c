#include "lanes-mask.h"

struct _LanesMask
{
  GStrv spellings;
  GByteArray *kept;
};

LanesMask *
lanes_mask_new (GStrv spellings)
{
  LanesMask *self = g_new0 (LanesMask, 1);

  self->spellings = spellings;
  self->kept = g_byte_array_new ();
  return self;
}

void
lanes_mask_free (LanesMask *self)
{
  g_strfreev (self->spellings);
  g_byte_array_unref (self->kept);
  g_free (self);
}

void
lanes_mask_apply (LanesMask *self, char *text, gsize size)
{
  for (char **spelling = self->spellings; size > 0 && *spelling != NULL; spelling++)
    {
      gsize length = strlen (*spelling);

      for (char *found = text; (found = memmem (found, text + size - found, *spelling, length));
           found += length)
        memset (found, '*', length);
    }
}

static gsize
measure_open_end (LanesMask *self, const GByteArray *piece)
{
  gsize longest = 0;

  for (char **spelling = self->spellings; *spelling != NULL; spelling++)
    for (gsize length = MIN (strlen (*spelling) - 1, piece->len); length > longest; length--)
      if (memcmp (piece->data + piece->len - length, *spelling, length) == 0)
        longest = length;
  return longest;
}

void
lanes_mask_filter (LanesMask *self, GByteArray *piece)
{
  gboolean is_last = piece->len == 0;
  gsize open_end;

  g_byte_array_prepend (piece, self->kept->data, self->kept->len);
  g_byte_array_set_size (self->kept, 0);
  lanes_mask_apply (self, (char *) piece->data, piece->len);
  if (is_last)
    return;
  open_end = measure_open_end (self, piece);
  g_byte_array_append (self->kept, piece->data + piece->len - open_end, open_end);
  g_byte_array_set_size (piece, piece->len - open_end);
}
