/* Waiting in a fiber until a descriptor or a stream is ready.
 *
 * GLib looks at each of its sources in every turn of the main loop, so a source for each lane would
 * make every lane slower with the number of lanes. These waits share one.
 *
 * A wait may end early, so try again in a loop. Closing a descriptor does not end a wait for it:
 * cancel the wait, and close afterwards.
 */
#pragma once

#include "lanes-fiber.h"

/* A pollable stream without a descriptor, which wakes its waiters itself. */
#define LANES_TYPE_WAKING (lanes_waking_get_type ())
G_DECLARE_INTERFACE (LanesWaking, lanes_waking, LANES, WAKING, GObject)

struct _LanesWakingInterface
{
  GTypeInterface parent_iface;

  LANES_SUSPENDS gboolean (*wait) (LanesWaking *self, GCancellable *cancellable, GError **error);
};

/* @direction is G_IO_IN or G_IO_OUT. Each fails only when it is cancelled. */
LANES_SUSPENDS gboolean lanes_wait_for_fd (int fd,
                                           GIOCondition direction,
                                           GCancellable *cancellable,
                                           GError **error);
LANES_SUSPENDS gboolean lanes_wait_for_input (GPollableInputStream *stream,
                                              GCancellable *cancellable,
                                              GError **error);
LANES_SUSPENDS gboolean lanes_wait_for_output (GPollableOutputStream *stream,
                                               GCancellable *cancellable,
                                               GError **error);
