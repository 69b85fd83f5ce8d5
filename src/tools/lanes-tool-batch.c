#include "config.h"

/* Several actions in one call. Each is a call of its own, through the gate and into the history. */
#include "lanes-session-private.h"

#include <glib/gi18n.h>

#include "lanes-error.h"

static const LanesParameter parameters[] = {
  { "actions", LANES_VALUE_OBJECTS, LANES_REQUIRED, "Each is {\"tool\": NAME, \"arguments\": {…}}.",
    1, 50 },
  { NULL },
};

static JsonArray *
get_actions (LanesCall *call)
{
  return json_object_get_array_member (call->arguments, "actions");
}

/* The arguments of @action, checked, and set not to take a screenshot. */
static JsonObject *
read_action (LanesCall *call, JsonObject *action, GError **error)
{
  const LanesTool *tool = lanes_tool_find (lanes_json_get_string (action, "tool", ""), error);
  JsonObject *given = lanes_json_get_object (action, "arguments");
  JsonObject *arguments;

  if (tool == NULL)
    return NULL;

  /* A takeover ends a batch, and would withdraw the very question that it is to answer. */
  if (tool->risk == LANES_RISK_WAITS && !g_str_equal (tool->name, "wait"))
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("Call %s by itself, not in a batch."), tool->name);
      return NULL;
    }
  if (tool == call->tool || json_object_get_size (action) != (given != NULL ? 2 : 1))
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("An action has a “tool” other than batch, an object of “arguments”, and "
                     "nothing else."));
      return NULL;
    }

  arguments = lanes_tool_read_arguments (tool, given, error);
  if (arguments != NULL && lanes_tool_shows_screen (tool))
    json_object_set_boolean_member (arguments, "screenshot", FALSE);
  return arguments;
}

static gboolean
check (LanesCall *call, GError **error)
{
  for (guint i = 0; i < json_array_get_length (get_actions (call)); i++)
    {
      JsonObject *action = json_array_get_object_element (get_actions (call), i);
      g_autoptr (JsonObject) arguments = read_action (call, action, error);

      if (arguments == NULL)
        {
          g_prefix_error (error, _ ("Nothing was done. Action %u: "), i + 1);
          return FALSE;
        }
    }
  return TRUE;
}

static char *
describe (LanesCall *call)
{
  guint count = json_array_get_length (get_actions (call));

  return g_strdup_printf (ngettext ("Began %u action", "Began %u actions", count), count);
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  LanesView view = call->session->view;

  for (guint i = 0; i < json_array_get_length (get_actions (call)); i++)
    {
      JsonObject *action = json_array_get_object_element (get_actions (call), i);
      const char *tool = json_object_get_string_member (action, "tool");
      g_autoptr (JsonObject) arguments = read_action (call, action, NULL);
      g_autoptr (LanesResult) result =
          lanes_session_call (call->session, tool, arguments, call->cancellable);
      g_autofree char *text = lanes_result_dup_text (result);

      /* The client is not given a step's picture, so its coordinates stay as they were. */
      call->session->view = view;
      lanes_result_add_text (call->result, "%u. %s: %s", i + 1, tool, text);
      if (lanes_result_is_error (result))
        {
          call->result->outcome = result->outcome;
          lanes_result_add_text (call->result, "%s", _ ("The batch stopped there."));
          break;
        }
    }
  return TRUE;
}

const LanesTool lanes_tool_batch = {
  .name = "batch",
  .description = "Run several actions in order, with one screenshot at the end. It stops at the "
                 "first that fails.",
  .parameters = parameters,
  .risk = LANES_RISK_BROWSES,
  .check = check,
  .describe = describe,
  .act = act,
};
