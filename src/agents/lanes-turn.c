#include "config.h"

#include "lanes-turn.h"

#include "lanes-agent.h"
#include "lanes-error.h"
#include "lanes-text.h"
#include "lanes-tool.h"

#include <glib/gi18n.h>

#define MAX_ACTIONS 200
#define MAX_RESULT_CHARS 30000
#define MAX_CARD_CHARS 4000

GBytes *
lanes_turn_look (LanesTurn *self, GError **error)
{
  g_autoptr (JsonNode) arguments = lanes_json_pack ("{max_width: %d}", self->max_width);
  g_autoptr (LanesResult) result =
      lanes_task_call (self->task, "screenshot", json_node_get_object (arguments));
  LanesLane *lane = lanes_task_get_lane (self->task);

  if (result->picture == NULL)
    {
      lanes_agent_fail_with_result (result, error);
      return NULL;
    }

  /* What else the result had to say comes with the next one. */
  for (guint i = 0; i < result->texts->len; i++)
    lanes_lane_tell_agent (lane, result->texts->pdata[i]);
  return g_steal_pointer (&result->picture);
}

/* Only the person answers a provider's safety check, whatever the policy says. */
LANES_SUSPENDS static gboolean
confirm (LanesTurn *self, LanesModelCall *call, GError **error)
{
  g_autoptr (GString) actions = g_string_new (NULL);
  g_autofree char *words = lanes_text_block (call->safety_check, MAX_CARD_CHARS);
  LanesCard card = {
    .action_class = LANES_CLASS_REQUEST,
    .summary = _ ("The model’s provider wants you to confirm the next action."),
    .untrusted = words,
    .rule = _ ("The provider’s safety check"),
    .widest_scope = LANES_SCOPE_ONCE,
  };

  for (guint i = 0; i < call->actions->len; i++)
    {
      const LanesModelAction *action = call->actions->pdata[i];
      g_autofree char *arguments = lanes_json_print_object (action->arguments);

      g_string_append_printf (actions, "%s%s %s", i > 0 ? "\n" : "", action->tool, arguments);
    }
  card.detail = actions->str;
  call->confirmed = lanes_gate_ask (lanes_lane_get_gate (lanes_task_get_lane (self->task)), &card,
                                    NULL, lanes_task_get_cancellable (self->task), error);
  if (!call->confirmed)
    g_prefix_error_literal (error, _ ("The provider’s safety check was not confirmed. "));
  return call->confirmed;
}

/* Why the model should think again before it acts, or NULL. */
static const char *
find_news (LanesTurn *self)
{
  if (lanes_lane_get_status (lanes_task_get_lane (self->task))->takeovers != self->takeovers)
    return "Not executed: the person has used the computer since you looked.";
  if (lanes_task_has_messages (self->task))
    return "Not executed: the person has sent you a message.";
  return NULL;
}

static void
add_text (LanesModelCall *call, const char *text)
{
  gboolean cut = g_utf8_strlen (text, -1) > MAX_RESULT_CHARS;
  g_autofree char *bounded = g_utf8_substring (text, 0, cut ? MAX_RESULT_CHARS : -1);

  if (call->text->len < MAX_RESULT_CHARS)
    g_string_append_printf (call->text, "%s%s%s", call->text->len > 0 ? "\n" : "", bounded,
                            cut ? "\n[The rest is cut off.]" : "");
}

LANES_SUSPENDS static gboolean
run_action (LanesTurn *self, LanesModelCall *call, const LanesModelAction *action, gboolean look)
{
  g_autoptr (JsonObject) arguments = lanes_json_copy_object (action->arguments);
  const LanesTool *tool = lanes_tool_find (action->tool, NULL);
  g_autoptr (LanesResult) result = NULL;
  g_autofree char *text = NULL;

  /* The size and the format of pictures are ours to choose, since coordinates depend on them. */
  if (g_str_equal (action->tool, "screenshot"))
    {
      json_object_set_int_member (arguments, "max_width", self->max_width);
      json_object_remove_member (arguments, "format");
    }
  else if (tool != NULL && lanes_tool_shows_screen (tool) && !look)
    json_object_set_boolean_member (arguments, "screenshot", FALSE);

  result = lanes_task_call (self->task, action->tool, arguments);
  text = lanes_result_dup_text (result);
  add_text (call, text);
  g_bytes_unref (call->picture);
  call->picture = g_steal_pointer (&result->picture);
  self->denied |= result->outcome == LANES_OUTCOME_DENIED;
  return !lanes_result_is_error (result);
}

LANES_SUSPENDS static LanesCallState
run_call (LanesTurn *self, LanesModelCall *call, gboolean look)
{
  if (call->problem != NULL)
    {
      g_string_assign (call->text, call->problem);
      return LANES_CALL_FAILED;
    }

  for (guint i = 0; i < call->actions->len; i++)
    {
      const char *news = find_news (self);

      if (news != NULL)
        add_text (call, news);
      if (news != NULL ||
          !run_action (self, call, call->actions->pdata[i], look && i + 1 == call->actions->len))
        return LANES_CALL_FAILED;
    }

  if (call->text->len == 0)
    add_text (call, "OK");
  return LANES_CALL_DONE;
}

/* The screen is what it was for every call after the one that failed. */
LANES_SUSPENDS static gboolean
skip_calls (LanesTurn *self, LanesReply *reply, guint failed, GError **error)
{
  LanesModelCall *first = reply->calls->pdata[failed];

  if (first->picture == NULL && self->max_width > 0 &&
      (first->picture = lanes_turn_look (self, error)) == NULL)
    return FALSE;

  for (guint i = failed + 1; i < reply->calls->len; i++)
    {
      LanesModelCall *call = reply->calls->pdata[i];

      g_string_assign (call->text, "Not executed: an earlier call of this reply failed.");
      if (call->needs_picture && first->picture != NULL)
        call->picture = g_bytes_ref (first->picture);
    }
  return TRUE;
}

gboolean
lanes_turn_run (LanesTurn *self, LanesReply *reply, GError **error)
{
  guint n_actions = 0;

  for (guint i = 0; i < reply->calls->len; i++)
    {
      LanesModelCall *call = reply->calls->pdata[i];

      n_actions += call->actions->len;
      if (n_actions > MAX_ACTIONS)
        lanes_model_call_refuse (call, "One reply may hold up to %d actions.", MAX_ACTIONS);
      if (call->safety_check != NULL && call->problem == NULL && find_news (self) == NULL &&
          !confirm (self, call, error))
        return FALSE;

      call->state = run_call (self, call, call->needs_picture || i + 1 == reply->calls->len);
      if (g_cancellable_set_error_if_cancelled (lanes_task_get_cancellable (self->task), error))
        return FALSE;
      if (call->state == LANES_CALL_FAILED)
        return skip_calls (self, reply, i, error);
      if (call->needs_picture && call->picture == NULL &&
          (call->picture = lanes_turn_look (self, error)) == NULL)
        return FALSE;
    }
  return TRUE;
}
