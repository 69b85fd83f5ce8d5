/* How fibers wait for each other: conditions and locks.
 *
 * Both are plain structs to embed, ready for use when zeroed. Their owner must outlive the waiters.
 */
#pragma once

#include "lanes-fiber.h"

typedef struct
{
  GQueue waiters;
} LanesCondition;

typedef struct
{
  LanesCondition released;
  gboolean held;
} LanesLock;

/* Waits for the next broadcast. Call it in a loop that tests what you are waiting for. */
LANES_SUSPENDS gboolean lanes_condition_wait (LanesCondition *self,
                                              GCancellable *cancellable,
                                              GError **error);
void lanes_condition_broadcast (LanesCondition *self);

/* Waiters get the lock in order. NULL if cancelled; `g_autoptr (LanesLock)` releases it. */
LANES_SUSPENDS LanesLock *
lanes_lock_acquire (LanesLock *self, GCancellable *cancellable, GError **error);
void lanes_lock_release (LanesLock *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesLock, lanes_lock_release)
