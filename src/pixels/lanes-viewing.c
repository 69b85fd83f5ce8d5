#include "lanes-viewing.h"

gboolean
lanes_viewing_equal (LanesViewing a, LanesViewing b)
{
  return a.frame_rate == b.frame_rate && lanes_size_equal (a.size, b.size);
}

LanesViewing
lanes_viewings_add_up (GHashTable *viewings)
{
  LanesViewing all = { 0 };
  gboolean needs_whole = FALSE;
  GHashTableIter iter;
  const LanesViewing *one;

  g_hash_table_iter_init (&iter, viewings);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &one))
    if (one->frame_rate > 0)
      {
        needs_whole |= one->size.width == 0 || one->size.height == 0;
        all = (LanesViewing){ MAX (all.frame_rate, one->frame_rate),
                              { MAX (all.size.width, one->size.width),
                                MAX (all.size.height, one->size.height) } };
      }
  return needs_whole ? (LanesViewing){ all.frame_rate } : all;
}
