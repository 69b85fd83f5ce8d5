#include "config.h"

#include "lanes-fiber.h"

#include <errno.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef LANES_SANITIZED
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#endif

/* Only the pages that a fiber touches cost memory. */
#define STACK_SIZE ((gsize) 512 * 1024)
#define GUARD_SIZE ((gsize) 64 * 1024)
#define MAX_SPARE_STACKS 16
#define TURN_US 300
#define PRECEDENCE_US 1000

typedef struct
{
  ucontext_t registers;
  const void *stack;
  gsize stack_size;
} Context;

struct _LanesFiber
{
  Context context;
  GList link; /* in the ready queue while its data is set */
  char *mapping;
  LanesFiberFunc func;
  gpointer data;
  GDestroyNotify destroy;
  GAsyncResult *arrived;
  GAsyncResult *awaited;
  gboolean finished;
};

static struct
{
  Context context;
  GSource *source;
  GQueue ready;
  GQueue spare_stacks;
  LanesFiber *current;
  gint64 turn_began;
  gint64 give_way_at;
  gboolean gives_way; /* in this iteration of the main loop */
} scheduler;

/* AddressSanitizer has to be told of every change of stack. */
static void
announce_departure (void **state, const Context *to)
{
#ifdef LANES_SANITIZED
  __sanitizer_start_switch_fiber (state, to->stack, to->stack_size);
#endif
}

static void
announce_arrival (void *state, Context *from)
{
#ifdef LANES_SANITIZED
  __sanitizer_finish_switch_fiber (state, &from->stack, &from->stack_size);
#endif
}

/* What only a suspended fiber points to is no leak, and a stack that is used again is clean. */
static void
announce_stack (const Context *context, gboolean in_use)
{
#ifdef LANES_SANITIZED
  __asan_unpoison_memory_region (context->stack, context->stack_size);
  (in_use ? __lsan_register_root_region : __lsan_unregister_root_region) (context->stack,
                                                                          context->stack_size);
#endif
}

static void
switch_context (Context *from, Context *to, gboolean for_good)
{
  void *state = NULL;

  announce_departure (for_good ? NULL : &state, to);
  swapcontext (&from->registers, &to->registers);
  announce_arrival (state, to);
}

static void
fiber_entry (void)
{
  LanesFiber *self = scheduler.current;

  announce_arrival (NULL, &scheduler.context);
  self->func (self->data);
  g_clear_object (&self->awaited);
  if (self->destroy != NULL)
    self->destroy (self->data);
  self->finished = TRUE;
  switch_context (&self->context, &scheduler.context, TRUE);
}

static char *
take_stack (void)
{
  char *mapping = g_queue_pop_head (&scheduler.spare_stacks);

  if (mapping != NULL)
    return mapping;

  mapping = mmap (NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED || mprotect (mapping, GUARD_SIZE, PROT_NONE) != 0)
    g_error ("No memory for a fiber's stack: %s", g_strerror (errno));
  return mapping;
}

static void
fiber_prepare (LanesFiber *self)
{
  getcontext (&self->context.registers);
  self->mapping = take_stack ();
  self->context.stack = self->mapping + GUARD_SIZE;
  self->context.stack_size = STACK_SIZE;
  self->context.registers.uc_stack.ss_sp = self->mapping + GUARD_SIZE;
  self->context.registers.uc_stack.ss_size = STACK_SIZE;
  announce_stack (&self->context, TRUE);
  makecontext (&self->context.registers, fiber_entry, 0);
}

static void
fiber_free (LanesFiber *self)
{
  announce_stack (&self->context, FALSE);
  if (scheduler.spare_stacks.length < MAX_SPARE_STACKS)
    g_queue_push_head (&scheduler.spare_stacks, self->mapping);
  else
    munmap (self->mapping, GUARD_SIZE + STACK_SIZE);
  g_free (self);
}

static gboolean
scheduler_check (GSource *source)
{
  return scheduler.ready.length > 0 && !scheduler.gives_way;
}

/* Ready fibers go before all other sources, which spares the main loop from looking at each of
 * those: there are several for every lane. But they give way regularly, so that none is starved. */
static gboolean
scheduler_prepare (GSource *source, int *timeout)
{
  gint64 now = g_get_monotonic_time ();

  if (scheduler.gives_way)
    scheduler.give_way_at = now + PRECEDENCE_US;
  scheduler.gives_way = scheduler.ready.length == 0 || now >= scheduler.give_way_at;
  if (scheduler.ready.length > 0)
    *timeout = 0;
  return scheduler_check (source);
}

static gboolean
scheduler_dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  for (guint turns = scheduler.ready.length; turns > 0; turns--)
    {
      LanesFiber *fiber = g_steal_pointer (&g_queue_pop_head_link (&scheduler.ready)->data);

      if (fiber->mapping == NULL)
        fiber_prepare (fiber);
      scheduler.current = fiber;
      scheduler.turn_began = g_get_monotonic_time ();
      switch_context (&scheduler.context, &fiber->context, FALSE);
      scheduler.current = NULL;
      if (fiber->finished)
        fiber_free (fiber);
    }
  return G_SOURCE_CONTINUE;
}

void
lanes_fiber_wake (LanesFiber *fiber)
{
  if (fiber->link.data != NULL)
    return;
  fiber->link.data = fiber;
  g_queue_push_tail_link (&scheduler.ready, &fiber->link);
}

void
lanes_fiber_suspend (void)
{
  switch_context (&lanes_fiber_self ()->context, &scheduler.context, FALSE);
}

void
lanes_fiber_yield (void)
{
  scheduler.give_way_at = 0;
  lanes_fiber_wake (lanes_fiber_self ());
  lanes_fiber_suspend ();
}

void
lanes_fiber_take_turns (void)
{
  if (g_get_monotonic_time () - scheduler.turn_began > TURN_US)
    lanes_fiber_yield ();
}

LanesFiber *
lanes_fiber_self (void)
{
  if (scheduler.current == NULL)
    g_error ("A function that suspends was called outside a fiber");
  return scheduler.current;
}

void
lanes_fiber_spawn (LanesFiberFunc func, gpointer data, GDestroyNotify destroy)
{
  static GSourceFuncs funcs = { scheduler_prepare, scheduler_check, scheduler_dispatch };
  LanesFiber *fiber = g_new0 (LanesFiber, 1);

  if (scheduler.source == NULL)
    {
      scheduler.source = g_source_new (&funcs, sizeof (GSource));
      g_source_set_static_name (scheduler.source, "fibers");
      g_source_set_priority (scheduler.source, G_PRIORITY_HIGH);
      g_source_attach (scheduler.source, NULL);
    }

  fiber->func = func;
  fiber->data = data;
  fiber->destroy = destroy;
  lanes_fiber_wake (fiber);
}

typedef struct
{
  LanesFiberFunc func;
  gpointer data;
  gboolean done;
} MainJob;

static void
run_main_job (gpointer data)
{
  MainJob *job = data;

  job->func (job->data);
  job->done = TRUE;
}

void
lanes_fiber_main (LanesFiberFunc func, gpointer data)
{
  MainJob job = { func, data, FALSE };

  lanes_fiber_spawn (run_main_job, &job, NULL);
  while (!job.done)
    g_main_context_iteration (NULL, TRUE);
}

void
lanes_fiber_on_result (GObject *source, GAsyncResult *result, gpointer fiber)
{
  LanesFiber *self = fiber;

  g_assert (self->arrived == NULL);
  self->arrived = g_object_ref (result);
  if (self != scheduler.current)
    lanes_fiber_wake (self);
}

GAsyncResult *
lanes_await (void)
{
  LanesFiber *self = lanes_fiber_self ();

  g_clear_object (&self->awaited);
  while (self->arrived == NULL)
    lanes_fiber_suspend ();
  self->awaited = g_steal_pointer (&self->arrived);
  return self->awaited;
}

typedef struct
{
  LanesThreadFunc func;
  gpointer data;
  GError **error;
} ThreadJob;

static void
run_thread_job (gpointer data, gpointer unused)
{
  g_autoptr (GTask) task = data;
  ThreadJob *job = g_task_get_task_data (task);

  g_task_return_boolean (task, job->func (job->data, job->error));
}

gboolean
lanes_await_thread (LanesThreadFunc func, gpointer data, GError **error)
{
  static GThreadPool *pool;
  g_autoptr (GTask) task = g_task_new (NULL, NULL, LANES_AWAIT);
  ThreadJob job = { func, data, error };

  /* GTask's own pool grows slowly, so jobs that wait on one lane would hold up all the others. */
  if (pool == NULL)
    pool = g_thread_pool_new (run_thread_job, NULL, -1, FALSE, NULL);

  g_task_set_task_data (task, &job, NULL);
  g_thread_pool_push (pool, g_object_ref (task), NULL);
  return g_task_propagate_boolean (G_TASK (lanes_await ()), NULL);
}
