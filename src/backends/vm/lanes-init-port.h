/* The host's end of the conversation with lanes-init; see lanes-init-order.h. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-init-order.h"

/* Sets the guest's clock, and then has it carry out @orders. It waits for a guest that is still
 * booting. A kit that knows no orders is LANES_ERROR_UNAVAILABLE, unless there are none. */
LANES_SUSPENDS gboolean lanes_init_port_send (GIOStream *port,
                                              const LanesInitOrder *orders,
                                              gsize n_orders,
                                              GCancellable *cancellable,
                                              GError **error);
