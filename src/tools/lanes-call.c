#include "config.h"

/* The one way that every tool call goes. */
#include "lanes-session-private.h"

#include <glib/gi18n.h>

#include "lanes-call-record.h"
#include "lanes-error.h"
#include "lanes-settle.h"
#include "lanes-text.h"

static gboolean
fail_as_overtaken (GError **error)
{
  return lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("A person took the lane over, so this action was not carried out, or not "
                        "to its end. Look at the screen again before you act."));
}

static gboolean
check_needs (LanesCall *call, GError **error)
{
  if ((call->tool->needs & LANES_NEEDS_SCREEN) != 0 && !lanes_lane_has_display (call->lane))
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("This lane has no screen. Use the shell and file tools, or a lane of the "
                          "kind “desktop”."));
  if ((call->tool->needs & LANES_NEEDS_GUEST) == 0)
    return TRUE;

  call->link = lanes_lane_dup_link (call->lane, call->cancellable, error);
  return call->link != NULL;
}

/* The lane may have been paused or taken over while the last step was suspended. */
static LANES_SUSPENDS gboolean
keep_turn (LanesCall *call, GError **error)
{
  g_autoptr (GCancellable) turn = lanes_lane_wait_for_turn (call->lane, call->cancellable, error);

  return turn != NULL && !g_cancellable_set_error_if_cancelled (call->cancellable, error);
}

/* Under the input lock, no other client can change what the gate has looked at. */
static LANES_SUSPENDS gboolean
gate_and_act (LanesCall *call, LanesEvent **action, GError **error)
{
  g_autoptr (LanesLock) input = NULL;
  g_autofree char *summary = NULL;

  if (call->tool->risk == LANES_RISK_INPUT &&
      (input = lanes_lane_lock_input (call->lane, call->cancellable, error)) == NULL)
    return FALSE;
  if (call->tool->gate != NULL && !call->tool->gate (call, error))
    return FALSE;

  summary = call->tool->describe (call);
  *action = lanes_call_record_action (call, summary, error);
  if (*action == NULL || !keep_turn (call, error))
    return FALSE;
  lanes_lane_set_label (call->lane, LANES_LABEL_ACTIVITY, summary);
  return call->tool->act (call, error);
}

static void
add_texts (LanesResult *result, GStrv texts)
{
  for (gsize i = 0; texts != NULL && texts[i] != NULL; i++)
    lanes_result_add_text (result, "%s", texts[i]);
}

/* During a takeover they are the person's, and not the agent's to know. */
static GStrv
take_refusals (LanesLane *lane, gboolean *denied)
{
  *denied = FALSE;
  if (lanes_lane_get_status (lane)->state.control == LANES_CONTROL_HUMAN)
    return NULL;
  return lanes_gate_take_refusals (lanes_lane_get_gate (lane), denied);
}

static LANES_SUSPENDS gboolean
act_and_settle (LanesCall *call, LanesEvent **action, GError **error)
{
  LanesTraffic before = lanes_traffic_measure (call->lane);
  LanesScreen *screen = lanes_lane_get_screen (call->lane);
  gboolean shows_screen = lanes_tool_shows_screen (call->tool);
  gboolean settles = shows_screen && lanes_json_get_boolean (call->arguments, "settle", TRUE);
  gboolean captures = shows_screen && lanes_json_get_boolean (call->arguments, "screenshot", TRUE);

  /* The picture will be much what the screen is now, and can be encoded while the gate looks. */
  if (captures && !settles)
    lanes_screen_expect_capture (screen);

  if (!check_needs (call, error) || !gate_and_act (call, action, error))
    return FALSE;
  if (!shows_screen || !lanes_lane_has_display (call->lane))
    return TRUE;

  if (settles && !lanes_settle (call, before, error))
    return FALSE;
  if (!captures)
    return lanes_screen_sync (screen, call->cancellable, error);
  return keep_turn (call, error) && lanes_call_show_screen (call, error);
}

static LANES_SUSPENDS gboolean
perform (LanesCall *call, GError **error)
{
  g_autoptr (LanesEvent) action = NULL;
  gboolean done = act_and_settle (call, &action, error);

  if (action != NULL && !g_cancellable_is_cancelled (call->cancellable))
    lanes_call_record_frame (call, action);
  return done;
}

static LANES_SUSPENDS gboolean
take_turn (LanesCall *call, GError **error)
{
  const LanesLaneStatus *status = lanes_lane_get_status (call->lane);
  guint takeovers = status->takeovers - status->awaits_hand_back;
  GCancellable *caller = call->cancellable;
  g_autoptr (GCancellable) turn = lanes_lane_wait_for_turn (call->lane, caller, error);
  gboolean done;

  if (turn == NULL)
    return FALSE;
  if (call->tool->risk == LANES_RISK_WAITS)
    return perform (call, error);
  if (call->tool->risk != LANES_RISK_LOOKS && status->takeovers != takeovers)
    return fail_as_overtaken (error);

  call->cancellable = turn;
  done = perform (call, error);
  call->cancellable = caller;
  if (!g_cancellable_is_cancelled (turn) || g_cancellable_is_cancelled (caller))
    return done;

  /* Whatever the tool saw may be from after its turn. */
  g_ptr_array_set_size (call->result->texts, 0);
  g_clear_pointer (&call->result->picture, g_bytes_unref);
  g_clear_error (error);
  if (lanes_lane_is_over (call->lane))
    return lanes_lane_wait_for_change (call->lane, NULL, error);
  if (status->takeovers != takeovers)
    return fail_as_overtaken (error);
  return lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("The lane was parked or started again, so this action was not carried out, "
                        "or not to its end. Look at the lane again before you act."));
}

void
lanes_call_run (LanesCall *call)
{
  LanesResult *result = call->result;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) earlier_refusals = NULL;
  g_auto (GStrv) refusals = NULL;
  g_auto (GStrv) messages = NULL;
  gboolean denied;

  if (call->tool->check != NULL && !call->tool->check (call, &error))
    {
      lanes_result_set_error (result, error);
      return;
    }

  /* What was refused before this call is passed on, but is not its outcome. */
  earlier_refusals = take_refusals (call->lane, &denied);

  if (!take_turn (call, &error))
    lanes_result_set_error (result, error);
  g_clear_object (&call->link);

  refusals = take_refusals (call->lane, &denied);
  add_texts (result, refusals);
  if (denied && lanes_tool_shows_screen (call->tool))
    result->outcome = LANES_OUTCOME_DENIED;
  if (lanes_result_is_error (result))
    lanes_call_record_failure (call);
  else if (result->texts->len == 0 && result->picture == NULL)
    lanes_result_add_text (result, "%s", _ ("Done."));

  /* Nobody reads the result of a cancelled call. */
  if (!g_cancellable_is_cancelled (call->cancellable))
    messages = lanes_lane_take_messages (call->lane);
  add_texts (result, messages);
  add_texts (result, earlier_refusals);
}
