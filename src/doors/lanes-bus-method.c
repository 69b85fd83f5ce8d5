#include "config.h"

#include "lanes-bus-method.h"

#include "lanes-error.h"

#define PRESENCE_KEY "lanes-presence"

typedef struct
{
  GClosure closure;
  GCallback handler;
} MethodClosure;

/* One call, with copies of its arguments that outlive the signal emission. */
typedef struct
{
  GCallback handler;
  GObject *target;
  GArray *arguments;
} Dispatch;

static void
dispatch_free (Dispatch *self)
{
  g_array_unref (self->arguments);
  g_object_unref (self->target);
  g_free (self);
}

static GValue *
append_value (GArray *values, GType type)
{
  g_array_set_size (values, values->len + 1);
  return g_value_init (&g_array_index (values, GValue, values->len - 1), type);
}

static LANES_SUSPENDS void
run_handler (gpointer data)
{
  Dispatch *self = data;
  g_autoptr (GClosure) closure = g_cclosure_new (self->handler, self->target, NULL);
  g_autoptr (GError) error = NULL;

  g_value_set_pointer (append_value (self->arguments, G_TYPE_POINTER), &error);
  g_closure_set_marshal (closure, g_cclosure_marshal_generic);
  g_closure_invoke (closure, NULL, self->arguments->len, (GValue *) self->arguments->data, NULL);

  if (error != NULL)
    {
      g_autofree char *message = g_utf8_make_valid (error->message, -1);

      g_dbus_method_invocation_return_error_literal (
          g_value_get_object (&g_array_index (self->arguments, GValue, 1)), LANES_ERROR,
          (int) lanes_error_classify (error), message);
    }
}

static void
marshal (GClosure *closure,
         GValue *handled,
         guint n_values,
         const GValue *values,
         gpointer hint,
         gpointer marshal_data)
{
  Dispatch *dispatch = g_new (Dispatch, 1);

  *dispatch = (Dispatch){ ((MethodClosure *) closure)->handler, g_object_ref (closure->data),
                          g_array_new (FALSE, TRUE, sizeof (GValue)) };
  g_array_set_clear_func (dispatch->arguments, (GDestroyNotify) g_value_unset);
  for (guint i = 0; i < n_values; i++)
    g_value_copy (&values[i], append_value (dispatch->arguments, G_VALUE_TYPE (&values[i])));

  lanes_fiber_spawn (run_handler, dispatch, (GDestroyNotify) dispatch_free);
  g_value_set_boolean (handled, TRUE);
}

void
lanes_bus_serve (GDBusInterfaceSkeleton *skeleton,
                 const LanesBusMethod *methods,
                 gsize n_methods,
                 GObject *target)
{
  for (gsize i = 0; i < n_methods; i++)
    {
      GClosure *closure = g_closure_new_object (sizeof (MethodClosure), target);

      ((MethodClosure *) closure)->handler = methods[i].handler;
      g_closure_set_marshal (closure, marshal);
      g_signal_connect_closure (skeleton, methods[i].signal, closure, FALSE);
    }
}

GCancellable *
lanes_bus_get_presence (GDBusMethodInvocation *invocation)
{
  GDBusConnection *connection = g_dbus_method_invocation_get_connection (invocation);
  GCancellable *presence = g_object_get_data (G_OBJECT (connection), PRESENCE_KEY);

  if (presence == NULL)
    {
      presence = g_cancellable_new ();
      g_object_set_data_full (G_OBJECT (connection), PRESENCE_KEY, presence, g_object_unref);
      g_signal_connect_object (connection, "closed", G_CALLBACK (g_cancellable_cancel), presence,
                               G_CONNECT_SWAPPED);
      if (g_dbus_connection_is_closed (connection))
        g_cancellable_cancel (presence);
    }
  return presence;
}
