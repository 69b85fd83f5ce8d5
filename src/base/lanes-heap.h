/* Keeps a program that runs for weeks from holding on to the most memory that it ever needed. */
#pragma once

#include <gio/gio.h>

/* glibc would give each worker thread a heap of its own, up to eight for each processor, and each
 * keeps the few megabytes that it once needed. Call it before any thread starts. */
void lanes_heap_share (void);

/* From now on, free memory goes back to the system shortly after an item has left @lanes. */
void lanes_heap_trim_after_removals (GListModel *lanes);
