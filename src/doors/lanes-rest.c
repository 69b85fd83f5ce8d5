#include "config.h"

/* The tools as plain HTTP. */
#include "lanes-routes.h"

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
