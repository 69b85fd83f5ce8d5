/* Fibers: jobs of many asynchronous steps that read from top to bottom.
 *
 * A fiber has its own stack and runs on the main thread, under the default main context. Where it
 * would block, it suspends and the main loop goes on. Any GIO-style call can be awaited:
 *
 *     g_input_stream_read_async (stream, buffer, size, priority, cancellable, LANES_AWAIT);
 *     count = g_input_stream_read_finish (stream, lanes_await (), error);
 *
 * A function that may suspend is marked LANES_SUSPENDS. It must be called from a fiber, and never
 * from a signal handler or a callback. Anything may change while it is suspended, so hold a
 * reference to what you use afterwards.
 */
#pragma once

#include <gio/gio.h>

#define LANES_SUSPENDS

#define LANES_AWAIT lanes_fiber_on_result, lanes_fiber_self ()

typedef struct _LanesFiber LanesFiber;
typedef void (*LanesFiberFunc) (gpointer data);
typedef gboolean (*LanesThreadFunc) (gpointer data, GError **error);

/* Starts @func from the main loop. Fibers start in the order in which they were spawned. */
void lanes_fiber_spawn (LanesFiberFunc func, gpointer data, GDestroyNotify destroy);

/* Spawns `void func (SomeObject *)`, with a reference to @object for as long as it runs. */
#define lanes_fiber_spawn_for(object, func)                                                        \
  lanes_fiber_spawn ((LanesFiberFunc) (void (*) (__typeof__ (object))){ func },                    \
                     g_object_ref (object), g_object_unref)

/* Runs the main loop until @func has returned: the entry point of a command or a test. */
void lanes_fiber_main (LanesFiberFunc func, gpointer data);

LanesFiber *lanes_fiber_self (void);
void lanes_fiber_on_result (GObject *source, GAsyncResult *result, gpointer fiber);

/* The result of the call that was given LANES_AWAIT. The fiber owns it until its next await. */
LANES_SUSPENDS GAsyncResult *lanes_await (void);

/* Runs blocking or heavy work on a worker thread. @data may be on the caller's stack. */
LANES_SUSPENDS gboolean lanes_await_thread (LanesThreadFunc func, gpointer data, GError **error);

/* Lets the main loop and the other fibers run once. */
LANES_SUSPENDS void lanes_fiber_yield (void);

/* The same, but only once this fiber has run for a while: for loops that may never have to wait. */
LANES_SUSPENDS void lanes_fiber_take_turns (void);

/* The parts that LanesCondition is made of. */
LANES_SUSPENDS void lanes_fiber_suspend (void);
void lanes_fiber_wake (LanesFiber *fiber);
