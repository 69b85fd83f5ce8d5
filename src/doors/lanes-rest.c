#include "config.h"

/* The tools as plain HTTP. */
#include "lanes-routes.h"

#include "lanes-parameters.h"

#define DEFAULT_TASK_SECONDS 1800

static const LanesParameter task_parameters[] = {
  { "command", LANES_VALUE_TEXT, LANES_REQUIRED, .max = 50000 },
  { "task", LANES_VALUE_TEXT, LANES_OPTIONAL, .max = 16000 },
  { "timeout", LANES_VALUE_NUMBER, LANES_OPTIONAL, .min = 1, .max = 86400 },
  { NULL },
};

void
lanes_route_list_tools (LanesExchange *exchange, LanesTokenHolder *holder)
{
  g_autoptr (JsonObject) body = json_object_new ();

  json_object_set_array_member (body, "tools", lanes_access_describe_tools (holder->access));
  lanes_exchange_reply_object (exchange, SOUP_STATUS_OK, body);
}

void
lanes_route_call_tool (LanesExchange *exchange, LanesTokenHolder *holder)
{
  const char *tool = lanes_exchange_get_path (exchange) + strlen ("/v1/tools/");
  g_autoptr (JsonObject) arguments = NULL;
  g_autoptr (LanesResult) result = NULL;
  g_autoptr (JsonObject) body = NULL;
  g_autoptr (GError) error = NULL;

  if (!lanes_access_has_tool (holder->access, tool, &error))
    {
      lanes_exchange_refuse (exchange, SOUP_STATUS_NOT_FOUND, error->message);
      return;
    }
  if ((arguments = lanes_exchange_read_object (exchange)) == NULL)
    return;

  result =
      lanes_access_call (holder->access, tool, arguments, lanes_exchange_get_presence (exchange));
  body = lanes_result_to_json (result);
  lanes_exchange_set_header (exchange, "Lanes-Outcome",
                             lanes_enum_to_nick (LANES_TYPE_OUTCOME, (int) result->outcome));
  lanes_exchange_reply_object (exchange, SOUP_STATUS_OK, body);
}

static JsonObject *
task_to_shell_call (JsonObject *task)
{
  g_autofree char *words = g_shell_quote (lanes_json_get_string (task, "task", ""));
  g_autofree char *command = g_strdup_printf ("export LANES_TASK=%s\n%s", words,
                                              json_object_get_string_member (task, "command"));
  JsonObject *arguments = json_object_new ();

  json_object_set_string_member (arguments, "command", command);
  json_object_set_double_member (arguments, "timeout",
                                 lanes_json_get_double (task, "timeout", DEFAULT_TASK_SECONDS));
  return arguments;
}

/* A command that ran has its JSON as the first text. Its result is the last line that it printed.
 */
static JsonObject *
report_task (const LanesResult *result)
{
  JsonObject *ran = lanes_json_parse_object (result->texts->pdata[0], -1, NULL);
  JsonObject *report =
      ran != NULL ? ran
                  : lanes_json_parse_object ("{\"exit_code\":null,\"stdout\":\"\",\"stderr\":\"\"}",
                                             -1, NULL);
  g_autofree char *out = g_strchomp (g_strdup (lanes_json_get_string (report, "stdout", "")));
  const char *last_break = strrchr (out, '\n');
  JsonArray *notes = lanes_json_add_array (report, "notes");
  gboolean failed =
      result->outcome == LANES_OUTCOME_DONE && lanes_json_get_int (report, "exit_code", -1) != 0;

  for (guint i = ran != NULL ? 1 : 0; i < result->texts->len; i++)
    json_array_add_string_element (notes, result->texts->pdata[i]);
  lanes_json_set_text (report, "outcome",
                       lanes_enum_to_nick (LANES_TYPE_OUTCOME, (int) (failed ? LANES_OUTCOME_FAILED
                                                                             : result->outcome)));
  lanes_json_set_text (report, "result", last_break != NULL ? last_break + 1 : out);
  return report;
}

void
lanes_route_run_task (LanesExchange *exchange, LanesTokenHolder *holder)
{
  const LanesParameter *tables[] = { task_parameters, NULL };
  g_autoptr (LanesSession) session = lanes_session_new (holder->lane);
  g_autoptr (JsonObject) body = lanes_exchange_read_object (exchange);
  g_autoptr (JsonObject) task = NULL;
  g_autoptr (JsonObject) arguments = NULL;
  g_autoptr (JsonObject) report = NULL;
  g_autoptr (LanesResult) result = NULL;
  g_autoptr (GError) error = NULL;

  if (body == NULL)
    return;
  if ((task = lanes_parameters_read (tables, body, &error)) == NULL)
    {
      lanes_exchange_refuse (exchange, SOUP_STATUS_BAD_REQUEST, error->message);
      return;
    }

  arguments = task_to_shell_call (task);
  result = lanes_session_call (session, "shell", arguments, lanes_exchange_get_presence (exchange));
  report = report_task (result);
  lanes_exchange_reply_object (exchange, SOUP_STATUS_OK, report);
}
