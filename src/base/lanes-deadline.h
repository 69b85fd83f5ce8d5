/* Time limits. A deadline is a GCancellable that fires with its parent or when its time is up. */
#pragma once

#include "lanes-fiber.h"

#define LANES_NO_TIME_LIMIT (-1)

G_DECLARE_FINAL_TYPE (LanesDeadline, lanes_deadline, LANES, DEADLINE, GCancellable)

/* @parent may be NULL. With LANES_NO_TIME_LIMIT this is a child that can be cancelled alone. */
GCancellable *lanes_deadline_new (GCancellable *parent, gint64 milliseconds);

/* Also fires with @parent. */
void lanes_deadline_follow (GCancellable *deadline, GCancellable *parent);

/* While @held its time does not run, and afterwards it has all of it again. */
void lanes_deadline_hold (GCancellable *deadline, gboolean held);

gboolean lanes_deadline_has_expired (GCancellable *deadline);

/* If time ran out, replaces @error with LANES_ERROR_TIMED_OUT and @message. Returns FALSE. */
gboolean lanes_deadline_explain (GCancellable *deadline, GError **error, const char *message);

LANES_SUSPENDS gboolean lanes_sleep (gint64 milliseconds,
                                     GCancellable *cancellable,
                                     GError **error);
