/* What models and clients say: key names, providers' replies and MCP. */
#include "targets.h"

#include "lanes-access-private.h"
#include "lanes-keys.h"
#include "lanes-mcp.h"
#include "lanes-provider.h"
#include "lanes-tool.h"

void
fuzz_keys (GBytes *input)
{
  g_autofree char *raw = fuzz_dup_text (input);
  g_autofree char *text = g_utf8_make_valid (raw, -1); /* It comes out of JSON. */
  g_autoptr (GArray) chords = lanes_keys_parse (text, NULL);
  g_autoptr (GArray) typed = lanes_keys_for_text (text, NULL);
  LanesChord modifiers = { 0 };

  for (guint i = 0; chords != NULL && i < chords->len; i++)
    {
      const LanesChord *chord = &g_array_index (chords, LanesChord, i);

      g_assert_true (chord->n_keys > 0 && chord->n_keys <= LANES_CHORD_MAX_KEYS);
      for (guint key = 0; key < chord->n_keys; key++)
        g_assert_cmpuint (chord->keys[key], !=, 0);
    }
  lanes_keys_parse_modifiers (text, &modifiers, NULL);
  g_assert_cmpuint (modifiers.n_keys, <=, LANES_CHORD_MAX_KEYS);
  g_assert_true (typed == NULL || typed->len <= strlen (text));
}

static void
check_call (const char *name, JsonObject *arguments)
{
  const LanesTool *tool = name != NULL ? lanes_tool_find (name, NULL) : NULL;
  g_autoptr (JsonObject) read =
      tool != NULL ? lanes_tool_read_arguments (tool, arguments, NULL) : NULL;
  g_autoptr (JsonObject) again = read != NULL ? lanes_tool_read_arguments (tool, read, NULL) : NULL;

  g_assert_true (read == NULL || (again != NULL && json_object_equal (read, again)));
}

/* What goes out is always one line of JSON. */
static void
check_printed (JsonNode *node)
{
  g_autofree char *text = lanes_json_print (node);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) again = lanes_json_parse (text, -1, &error);

  g_assert_null (strpbrk (text, "\n\r\033"));
  g_assert_true (again != NULL || strstr (error->message, "deep") != NULL);
}

/* One whole turn: the reply is read and answered, and the next request is made. */
static void
converse (const LanesProvider *provider, GBytes *input)
{
  static JsonArray *tools;
  g_autoptr (JsonObject) body = lanes_json_parse_object (g_bytes_get_data (input, NULL) ?: "",
                                                         (gssize) g_bytes_get_size (input), NULL);
  g_autoptr (JsonArray) messages = json_array_new ();
  g_autoptr (LanesReply) reply = lanes_reply_new ();
  g_auto (LanesModelRequest) request = { 0 };
  LanesConversation conversation = {
    "model", "Work.", "A task", NULL, 1280, 800, .messages = messages
  };

  if (body == NULL)
    return;
  conversation.tools = tools = tools ?: lanes_tools_describe (NULL);
  provider->read_reply (&conversation, body, reply);
  if (reply->kind != LANES_REPLY_COMPLETE || reply->calls->len == 0 ||
      reply->calls->len > LANES_MAX_CALLS)
    return;

  for (guint i = 0; i < reply->calls->len; i++)
    {
      const LanesModelCall *call = reply->calls->pdata[i];

      for (guint step = 0; call->problem == NULL && step < call->actions->len; step++)
        {
          const LanesModelAction *action = call->actions->pdata[step];

          check_call (action->tool, action->arguments);
        }
    }
  provider->add_results (&conversation, reply, "A note");
  provider->build_request (&conversation, &request);
  check_printed (request.body);
}

void
fuzz_providers (GBytes *input)
{
  for (const LanesProvider *const *provider = lanes_providers (); *provider != NULL; provider++)
    converse (*provider, input);
}

/* A fleet’s client that can make no lane, since its access is busy and closed. */
static LanesMcp *
new_server (void)
{
  g_autoptr (LanesAccess) access = g_object_new (LANES_TYPE_ACCESS, NULL);

  access->max_lanes = 1;
  access->options = lanes_options_new ();
  access->making.held = TRUE;
  g_cancellable_cancel (access->closed);
  return lanes_mcp_new (access);
}

static void
drop_notification (LanesMcpOutlet *outlet, JsonObject *notification)
{
}

void
fuzz_mcp (GBytes *input)
{
  g_autofree char *text = fuzz_dup_text (input);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autoptr (LanesMcp) server = new_server ();

  for (char **line = lines; *line != NULL; line++)
    {
      g_autoptr (JsonNode) message =
          lanes_json_parse_bounded (*line, -1, LANES_MCP_MAX_VALUES, NULL);
      g_autoptr (JsonNode) reply = NULL;
      JsonObject *params;

      if (message == NULL)
        continue;
      check_printed (message);
      params = lanes_json_get_object (
          JSON_NODE_HOLDS_OBJECT (message) ? json_node_get_object (message) : NULL, "params");
      check_call (lanes_json_get_string (params, "name", NULL),
                  lanes_json_get_object (params, "arguments"));
      if ((reply = lanes_mcp_handle (server, message, &(LanesMcpOutlet){ drop_notification },
                                     NULL)) != NULL)
        check_printed (reply);
    }
  lanes_mcp_close (server);
}
