/* Ordered names and values: the headers of a message, or the fields of a form.
 *
 * Names are compared without regard to ASCII case, and may repeat.
 */
#pragma once

#include <glib.h>

typedef struct
{
  char *name;
  char *value;
} LanesPair;

typedef struct
{
  LanesPair *items;
  guint length;
  guint capacity;
} LanesPairs;

#define LANES_PAIRS_FOREACH(pair, pairs)                                                           \
  for (LanesPair *pair = (pairs)->items; pair != NULL && pair < (pairs)->items + (pairs)->length;  \
       pair++)

/* A zeroed struct is an empty list. */
void lanes_pairs_clear (LanesPairs *self);

void lanes_pairs_add (LanesPairs *self, const char *name, const char *value);
void lanes_pairs_take (LanesPairs *self, char *name, char *value);
void lanes_pairs_remove (LanesPairs *self, const char *name);

/* Replaces every value of @name. */
void lanes_pairs_set (LanesPairs *self, const char *name, const char *value);

/* The first value of @name, or NULL. */
const char *lanes_pairs_get (const LanesPairs *self, const char *name);
guint lanes_pairs_count (const LanesPairs *self, const char *name);

/* Whether the first value of @name is @value, in any case. */
gboolean lanes_pairs_has (const LanesPairs *self, const char *name, const char *value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LanesPairs, lanes_pairs_clear)
