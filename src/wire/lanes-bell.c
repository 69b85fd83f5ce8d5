#include "lanes-bell.h"

#include "lanes-condition.h"

struct _LanesBell
{
  LanesCondition rung;
};

LanesBell *
lanes_bell_new (void)
{
  return g_atomic_rc_box_new0 (LanesBell);
}

LanesBell *
lanes_bell_ref (LanesBell *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
lanes_bell_unref (LanesBell *self)
{
  g_atomic_rc_box_release (self);
}

static gboolean
ring_here (gpointer data)
{
  LanesBell *self = data;

  lanes_condition_broadcast (&self->rung);
  return G_SOURCE_REMOVE;
}

void
lanes_bell_ring (LanesBell *self)
{
  if (g_main_context_is_owner (g_main_context_default ()))
    ring_here (self);
  else
    g_idle_add_full (G_PRIORITY_DEFAULT, ring_here, lanes_bell_ref (self),
                     (GDestroyNotify) lanes_bell_unref);
}

gboolean
lanes_bell_wait (LanesBell *self, GCancellable *cancellable, GError **error)
{
  return lanes_condition_wait (&self->rung, cancellable, error);
}
