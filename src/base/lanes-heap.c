#include "lanes-heap.h"

#include <malloc.h>

/* By then whatever showed or served the lane has been freed too. */
#define TRIM_DELAY_MS 500

static guint trim_source;

void
lanes_heap_share (void)
{
#ifdef __GLIBC__
  mallopt (M_ARENA_MAX, 1);
#endif
}

static void
trim (gpointer unused)
{
  trim_source = 0;
#ifdef __GLIBC__
  malloc_trim (0);
#endif
}

static void
on_items_changed (GListModel *lanes, guint position, guint removed)
{
  if (removed > 0 && trim_source == 0)
    trim_source = g_timeout_add_once (TRIM_DELAY_MS, trim, NULL);
}

void
lanes_heap_trim_after_removals (GListModel *lanes)
{
  g_signal_connect (lanes, "items-changed", G_CALLBACK (on_items_changed), NULL);
}
