#include "config.h"

#include "lanes-session-private.h"

#include <glib/gi18n.h>

#include "lanes-error.h"

#define MAX_CALLS 32

G_DEFINE_FINAL_TYPE (LanesSession, lanes_session, G_TYPE_OBJECT)

static void
lanes_session_finalize (GObject *object)
{
  LanesSession *self = LANES_SESSION (object);

  g_ptr_array_unref (self->pending);
  g_object_unref (self->closed);
  g_object_unref (self->lane);
  G_OBJECT_CLASS (lanes_session_parent_class)->finalize (object);
}

static void
lanes_session_class_init (LanesSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_session_finalize;
}

static void
lanes_session_init (LanesSession *self)
{
  self->closed = g_cancellable_new ();
  self->pending = lanes_pending_list_new ();
}

LanesSession *
lanes_session_new (LanesLane *lane)
{
  LanesSession *self = g_object_new (LANES_TYPE_SESSION, NULL);

  self->lane = g_object_ref (lane);
  return self;
}

LanesLane *
lanes_session_get_lane (LanesSession *self)
{
  return self->lane;
}

void
lanes_session_close (LanesSession *self)
{
  g_cancellable_cancel (self->closed);
}

LanesResult *
lanes_session_call (LanesSession *self,
                    const char *tool,
                    JsonObject *arguments,
                    GCancellable *cancellable)
{
  g_autoptr (LanesSession) kept = g_object_ref (self);
  g_autoptr (JsonObject) read = NULL;
  g_autoptr (GError) error = NULL;
  LanesCall call = { .tool = lanes_tool_find (tool, &error),
                     .session = kept,
                     .lane = self->lane,
                     .cancellable = cancellable };

  if (call.tool != NULL)
    read = lanes_tool_read_arguments (call.tool, arguments, &error);
  if (read != NULL && self->n_calls >= MAX_CALLS)
    lanes_fail (&error, LANES_ERROR_UNAVAILABLE,
                _ ("%d calls are under way already. Wait for one of them to end."), MAX_CALLS);
  if (error != NULL)
    return lanes_result_new_for_error (error);

  call.arguments = read;
  call.result = lanes_result_new ();
  self->n_calls++;
  lanes_call_run (&call);
  self->n_calls--;
  g_signal_emit_by_name (self->lane, "called", tool, read, call.result);
  return call.result;
}

const char *
lanes_session_describe_wait (LanesSession *self)
{
  const LanesLaneStatus *status = lanes_lane_get_status (self->lane);

  if (status->state.phase == LANES_PHASE_QUEUED)
    return _ ("The lane is queued for the memory budget.");
  if (status->state.phase == LANES_PHASE_STARTING)
    return _ ("The lane is starting.");
  if (status->state.control == LANES_CONTROL_PAUSED)
    return _ ("The lane is paused.");
  if (status->disconnected)
    return _ ("The connection to the lane is being opened again.");
  if (status->state.control == LANES_CONTROL_HUMAN)
    return _ ("A person has taken the lane over.");
  if (lanes_lane_is_asking (self->lane))
    return _ ("A person has yet to answer.");
  return _ ("The call is still at work.");
}
