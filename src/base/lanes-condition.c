#include "config.h"

#include "lanes-condition.h"

/* Suspends in @waiters until a waker takes this fiber out of it, or until cancelled. */
static LANES_SUSPENDS gboolean
wait_in (GQueue *waiters, GCancellable *cancellable, GError **error)
{
  LanesFiber *fiber = lanes_fiber_self ();
  GList link = { .data = fiber };
  gulong handler = 0;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (cancellable != NULL)
    handler = g_signal_connect_swapped (g_object_ref (cancellable), "cancelled",
                                        G_CALLBACK (lanes_fiber_wake), fiber);

  g_queue_push_tail_link (waiters, &link);
  while (link.data != NULL && !g_cancellable_is_cancelled (cancellable))
    lanes_fiber_suspend ();

  if (link.data != NULL)
    {
      g_queue_unlink (waiters, &link);
      g_cancellable_set_error_if_cancelled (cancellable, error);
    }
  if (cancellable != NULL)
    {
      g_signal_handler_disconnect (cancellable, handler);
      g_object_unref (cancellable);
    }
  return link.data == NULL;
}

static gboolean
wake_first (GQueue *waiters)
{
  GList *link = g_queue_pop_head_link (waiters);

  if (link != NULL)
    lanes_fiber_wake (g_steal_pointer (&link->data));
  return link != NULL;
}

gboolean
lanes_condition_wait (LanesCondition *self, GCancellable *cancellable, GError **error)
{
  return wait_in (&self->waiters, cancellable, error);
}

void
lanes_condition_broadcast (LanesCondition *self)
{
  while (self->waiters.length > 0)
    wake_first (&self->waiters);
}

LanesLock *
lanes_lock_acquire (LanesLock *self, GCancellable *cancellable, GError **error)
{
  if (self->held && !wait_in (&self->released.waiters, cancellable, error))
    return NULL;
  self->held = TRUE;
  return self;
}

void
lanes_lock_release (LanesLock *self)
{
  /* The lock passes straight to the first waiter, so that nobody can jump the queue. */
  self->held = wake_first (&self->released.waiters);
}
