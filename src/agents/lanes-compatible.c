/* Chat completions as Ollama, llama.cpp and the like serve them. They have no computer tool, so
 * the model gets the tool table as functions. */

#include "lanes-provider.h"

#define MAX_OUTPUT_TOKENS 4096
#define CALL_AS_TEXT                                                                               \
  "<tool_call>|\\A\\s*(```\\w*\\s*)?\\[?\\{\\s*\"name\"\\s*:.*\"(arguments|parameters)\"\\s*:"

static void
add_user_turn (LanesConversation *conversation, const char *text, GBytes *picture)
{
  if (picture == NULL)
    lanes_json_pack_into (conversation->messages, "{role: 'user', content: %s}", text);
  else
    lanes_json_pack_into (conversation->messages,
                          "{role: 'user', content: [{type: 'text', text: %s}, {type: 'image_url', "
                          "image_url: {url: %p}}]}",
                          text, lanes_json_pack_picture (picture, LANES_PNG_URL));
}

static void
build_request (const LanesConversation *conversation, LanesModelRequest *request)
{
  g_autoptr (GString) system = g_string_new (conversation->instructions);
  g_autoptr (JsonArray) messages = json_array_new ();
  g_autoptr (JsonArray) tools = json_array_new ();

  if (conversation->grid > 0)
    g_string_append_printf (
        system,
        "\nGive x and y from 0 to %d across the screen, whatever the tools say about pixels.",
        conversation->grid);

  /* When its context overflows, Ollama silently drops everything old but the system message. */
  g_string_append_printf (system, "\n\nThe task:\n%s", conversation->task);
  lanes_json_pack_into (messages, "{role: 'system', content: %s}", system->str);
  for (guint i = 0; i < lanes_json_count (conversation->messages); i++)
    json_array_add_element (messages, json_array_dup_element (conversation->messages, i));

  for (guint i = 0; i < lanes_json_count (conversation->tools); i++)
    {
      JsonObject *tool = lanes_json_object_at (conversation->tools, i);

      lanes_json_pack_into (
          tools, "{type: 'function', function: {name: %s, description: %s, parameters: %p}}",
          lanes_json_get_string (tool, "name", ""),
          lanes_json_get_string (tool, "description", NULL),
          json_object_dup_member (tool, "inputSchema"));
    }

  request->path = g_strdup ("chat/completions");
  request->body = lanes_json_pack (
      "{model: %s, max_tokens: %d, tools: %p, messages: %p}", conversation->model,
      MAX_OUTPUT_TOKENS, lanes_json_share_array (tools), lanes_json_share_array (messages));
}

/* Small models quote their numbers and lists, and write null for what they leave out. */
static void
repair_arguments (JsonObject *arguments, JsonObject *schema)
{
  JsonObject *properties = lanes_json_get_object (schema, "properties");
  g_autoptr (GList) names = properties != NULL ? json_object_get_members (properties) : NULL;

  for (GList *name = names; name != NULL; name = name->next)
    {
      const char *type =
          lanes_json_get_string (lanes_json_get_object (properties, name->data), "type", "string");
      const char *text = lanes_json_get_string (arguments, name->data, NULL);
      JsonNode *value;

      if (json_object_has_member (arguments, name->data) &&
          json_object_get_null_member (arguments, name->data))
        json_object_remove_member (arguments, name->data);
      else if (text != NULL && !g_str_equal (type, "string") &&
               (value = lanes_json_parse (text, -1, NULL)) != NULL)
        json_object_set_member (arguments, name->data, value);
    }
}

/* Scales one x (axis 0) or y (axis 1) in place. */
static void
scale_number (const LanesConversation *conversation,
              LanesModelCall *call,
              JsonNode *node,
              guint axis)
{
  if (node != NULL && lanes_json_holds_number (node))
    json_node_set_int (
        node, lanes_grid_to_pixel (lanes_model_call_need_number (call, node, axis == 0 ? "x" : "y"),
                                   conversation->grid,
                                   axis == 0 ? conversation->width : conversation->height));
}

static void
scale_array (const LanesConversation *conversation, LanesModelCall *call, JsonArray *array)
{
  for (guint i = 0; i < lanes_json_count (array); i++)
    {
      JsonNode *node = json_array_get_element (array, i);

      if (JSON_NODE_HOLDS_ARRAY (node))
        scale_array (conversation, call, json_node_get_array (node));
      else
        scale_number (conversation, call, node, i % 2);
    }
}

/* Returns the call as it is replayed: servers refuse a history with no id or with broken JSON. */
static JsonNode *
read_call (const LanesConversation *conversation, JsonObject *sent, LanesReply *reply)
{
  JsonObject *function = lanes_json_get_object (sent, "function");
  JsonObject *decoded = lanes_json_get_object (function, "arguments");
  const char *name = lanes_json_get_string (function, "name", "");
  g_autofree char *encoded = decoded != NULL
                                 ? lanes_json_print_object (decoded)
                                 : g_strdup (lanes_json_get_string (function, "arguments", ""));
  g_autofree char *made_id =
      g_strdup_printf ("call_%u_%u", lanes_json_count (conversation->messages), reply->calls->len);
  const char *id = lanes_json_get_string (sent, "id", "");
  JsonNode *replayed =
      lanes_json_pack ("{id: %s, type: 'function', function: {name: %s, arguments: '{}'}}",
                       *id != '\0' ? id : made_id, name);
  LanesModelCall *call = lanes_reply_add_call (reply, json_node_get_object (replayed));
  JsonObject *arguments;

  if (!lanes_model_call_add_encoded (call, name, encoded) || *encoded == '\0')
    return replayed;

  json_object_set_string_member (lanes_json_get_object (call->source, "function"), "arguments",
                                 encoded);
  arguments = ((LanesModelAction *) call->actions->pdata[0])->arguments;
  repair_arguments (arguments, lanes_conversation_find_schema (conversation, name));
  if (conversation->grid > 0)
    {
      scale_number (conversation, call, json_object_get_member (arguments, "x"), 0);
      scale_number (conversation, call, json_object_get_member (arguments, "y"), 1);
      scale_array (conversation, call, lanes_json_get_array (arguments, "path"));
      scale_array (conversation, call, lanes_json_get_array (arguments, "region"));
    }
  return replayed;
}

static void
read_reply (LanesConversation *conversation, JsonObject *body, LanesReply *reply)
{
  JsonObject *usage = lanes_json_get_object (body, "usage");
  JsonObject *choice = lanes_json_object_at (lanes_json_get_array (body, "choices"), 0);
  JsonObject *message = lanes_json_get_object (choice, "message");
  JsonArray *sent = lanes_json_get_array (message, "tool_calls");
  const char *reason = lanes_json_get_string (choice, "finish_reason", "");
  const char *refusal = lanes_json_get_string (message, "refusal", "");
  const char *text = lanes_json_get_string (message, "content", "");
  g_autoptr (JsonArray) calls = json_array_new ();

  reply->usage.input = lanes_usage_read (usage, "prompt_tokens");
  reply->usage.cached =
      lanes_usage_read (lanes_json_get_object (usage, "prompt_tokens_details"), "cached_tokens");
  reply->usage.output = lanes_usage_read (usage, "completion_tokens");

  if (*refusal != '\0' || g_str_equal (reason, "content_filter"))
    {
      reply->kind = LANES_REPLY_REFUSED;
      lanes_reply_add_text (reply, refusal);
      return;
    }

  /* A call that was written as text is neither an action nor an answer. */
  if (g_str_equal (reason, "length") ||
      (lanes_json_count (sent) == 0 &&
       (*text == '\0' || g_regex_match_simple (CALL_AS_TEXT, text, G_REGEX_DOTALL, 0))))
    {
      reply->kind = LANES_REPLY_BROKEN;
      return;
    }

  lanes_reply_add_text (reply, text);
  for (guint i = 0; i < lanes_json_count (sent); i++)
    json_array_add_element (calls, read_call (conversation, lanes_json_object_at (sent, i), reply));
  lanes_json_pack_into (conversation->messages, "{role: 'assistant', content: %s, tool_calls: %p}",
                        text, reply->calls->len > 0 ? lanes_json_share_array (calls) : NULL);
}

static void
add_results (LanesConversation *conversation, const LanesReply *reply, const char *note)
{
  GBytes *picture = NULL;

  for (guint i = 0; i < reply->calls->len; i++)
    {
      const LanesModelCall *call = reply->calls->pdata[i];

      lanes_json_pack_into (conversation->messages, "{role: 'tool', tool_call_id: %s, content: %s}",
                            lanes_json_get_string (call->source, "id", NULL), call->text->str);
      if (call->picture != NULL)
        picture = call->picture;
    }

  /* A tool message cannot hold a picture. */
  if (picture != NULL || note != NULL)
    add_user_turn (conversation, note != NULL ? note : "The screen after those calls:", picture);
}

const LanesProvider lanes_compatible_provider = {
  .name = "compatible",
  .base_url = "http://127.0.0.1:11434",
  .base_url_variable = "COMPATIBLE_BASE_URL",
  .api_version = "v1",
  .key_variables = { "COMPATIBLE_API_KEY" },
  .key_is_optional = TRUE,
  .key_header = "Authorization",
  .key_prefix = "Bearer ",
  .max_pictures = 5,
  .add_user_turn = add_user_turn,
  .build_request = build_request,
  .read_reply = read_reply,
  .add_results = add_results,
};
