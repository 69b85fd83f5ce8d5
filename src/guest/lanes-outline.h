/* An accessibility tree, from a page or a program, and the short text that an agent reads of it.
 *
 * The tree is a GPtrArray of LanesItem in reading order. Nothing here does I/O.
 */
#pragma once

#include "lanes-geometry.h"

typedef struct
{
  guint depth;
  char *ref;
  char *role;
  char *name;
  char *detail; /* its value and states */
  LanesRect box;
  gboolean is_control;
  gboolean is_focused;
  gboolean on_screen;
} LanesItem;

GPtrArray *lanes_items_new (void);
LanesItem *lanes_items_add (GPtrArray *items,
                            guint depth,
                            const char *ref,
                            const char *role,
                            const char *name,
                            const char *detail);
gboolean lanes_items_find (GPtrArray *items, const char *ref, guint *index);

/* Without @ref, what is on the screen. With one, that item and all inside it; with a plus after
 * it, that item and all that follows. Whatever is left out, also for being more than @max_depth
 * levels down, is stood in for by a ref that shows it. NULL if there is no such item. */
char *lanes_outline_write (GPtrArray *items, const char *ref, guint max_depth);
