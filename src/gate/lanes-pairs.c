#include "lanes-pairs.h"

static gboolean
is_named (const LanesPair *pair, const char *name)
{
  return g_ascii_strcasecmp (pair->name, name) == 0;
}

static void
pair_clear (LanesPair *pair)
{
  g_free (pair->name);
  g_free (pair->value);
}

void
lanes_pairs_clear (LanesPairs *self)
{
  for (guint i = 0; i < self->length; i++)
    pair_clear (&self->items[i]);
  g_free (self->items);
  *self = (LanesPairs){ 0 };
}

void
lanes_pairs_take (LanesPairs *self, char *name, char *value)
{
  if (self->length == self->capacity)
    {
      self->capacity = MAX (16, self->capacity * 2);
      self->items = g_renew (LanesPair, self->items, self->capacity);
    }
  self->items[self->length++] = (LanesPair){ name, value };
}

void
lanes_pairs_add (LanesPairs *self, const char *name, const char *value)
{
  lanes_pairs_take (self, g_strdup (name), g_strdup (value));
}

void
lanes_pairs_remove (LanesPairs *self, const char *name)
{
  guint kept = 0;

  for (guint i = 0; i < self->length; i++)
    {
      if (is_named (&self->items[i], name))
        pair_clear (&self->items[i]);
      else
        self->items[kept++] = self->items[i];
    }
  self->length = kept;
}

void
lanes_pairs_set (LanesPairs *self, const char *name, const char *value)
{
  lanes_pairs_remove (self, name);
  lanes_pairs_add (self, name, value);
}

const char *
lanes_pairs_get (const LanesPairs *self, const char *name)
{
  for (guint i = 0; i < self->length; i++)
    if (is_named (&self->items[i], name))
      return self->items[i].value;
  return NULL;
}

guint
lanes_pairs_count (const LanesPairs *self, const char *name)
{
  guint count = 0;

  for (guint i = 0; i < self->length; i++)
    count += is_named (&self->items[i], name);
  return count;
}

gboolean
lanes_pairs_has (const LanesPairs *self, const char *name, const char *value)
{
  const char *found = lanes_pairs_get (self, name);

  return found != NULL && g_ascii_strcasecmp (found, value) == 0;
}
