/* D-Bus methods that run as fibers and fail by GError. */
#pragma once

#include "lanes-bus.h"
#include "lanes-fiber.h"

/* @handler takes what gdbus-codegen's signal gives, then an error, then the target:
 *
 *     static LANES_SUSPENDS void
 *     set_budget (LanesBusFleet *bus, GDBusMethodInvocation *invocation, guint64 bytes,
 *                 GError **error, LanesFleet *fleet);
 *
 * It either completes the invocation or sets the error. Handlers start in the order of the calls.
 */
typedef struct
{
  const char *signal;
  GCallback handler;
} LanesBusMethod;

/* Serves @methods on @skeleton for as long as @target lives. A running handler keeps it alive. */
void lanes_bus_serve (GDBusInterfaceSkeleton *skeleton,
                      const LanesBusMethod *methods,
                      gsize n_methods,
                      GObject *target);

/* Cancelled when the caller's connection closes. The connection owns it. */
GCancellable *lanes_bus_get_presence (GDBusMethodInvocation *invocation);
