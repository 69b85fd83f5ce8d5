/* Anthropic's Messages API with its computer tool. */

#include "lanes-provider.h"

#define MAX_OUTPUT_TOKENS 16000
#define MAX_KEY_REPEATS 100
#define NOT_EXECUTED "Not executed: an earlier computer action in this turn failed."

typedef struct
{
  const char *models;
  const char *type;
  const char *beta;
  gboolean zooms;
} OlderTool;

/* Every other model has the toolset, which is the only choice from now on. */
static const OlderTool older_tools[] = {
  { "(sonnet|haiku)-4-5|opus-4-1|(sonnet|opus)-4-(0|20\\d{6})|3-7-sonnet", "computer_20250124",
    "computer-use-2025-01-24", FALSE },
  { "opus-4-[567]|sonnet-4-6", "computer_20251124", "computer-use-2025-11-24", TRUE },
};

static const struct
{
  const char *name;
  const char *button;
  int count;
} clicks[] = {
  { "left_click", "left", 1 },   { "right_click", "right", 1 }, { "middle_click", "middle", 1 },
  { "double_click", "left", 2 }, { "triple_click", "left", 3 },
};

static JsonNode *
pack_text (const char *text)
{
  return text != NULL ? lanes_json_pack ("{type: 'text', text: %s}", text) : NULL;
}

static JsonNode *
pack_picture (GBytes *picture)
{
  if (picture == NULL)
    return NULL;
  return lanes_json_pack (
      "{type: 'image', source: {type: 'base64', media_type: 'image/png', data: %p}}",
      lanes_json_pack_picture (picture, ""));
}

static void
add_user_turn (LanesConversation *conversation, const char *text, GBytes *picture)
{
  lanes_json_pack_into (conversation->messages, "{role: 'user', content: [%p, %p]}",
                        pack_text (text), pack_picture (picture));
}

static void
declare_computer (const LanesConversation *conversation,
                  JsonArray *tools,
                  LanesModelRequest *request)
{
  for (gsize i = 0; i < G_N_ELEMENTS (older_tools); i++)
    if (g_regex_match_simple (older_tools[i].models, conversation->model, 0, 0))
      {
        lanes_json_pack_into (tools,
                              "{type: %s, name: 'computer', display_width_px: %d, "
                              "display_height_px: %d, enable_zoom: %p}",
                              older_tools[i].type, conversation->width, conversation->height,
                              older_tools[i].zooms ? lanes_json_pack ("true") : NULL);
        request->headers[2] = "anthropic-beta";
        request->headers[3] = older_tools[i].beta;
        return;
      }

  /* Nothing stays pressed between two calls, since a person may take over there. */
  lanes_json_pack_into (tools,
                        "{type: 'computer_toolset_20260801', configs: {hold_key: {enabled: false}, "
                        "left_mouse_down: {enabled: false}, left_mouse_up: {enabled: false}}}");
}

static void
build_request (const LanesConversation *conversation, LanesModelRequest *request)
{
  g_autoptr (JsonArray) tools = json_array_new ();

  if (conversation->width > 0)
    declare_computer (conversation, tools, request);
  for (guint i = 0; i < lanes_json_count (conversation->tools); i++)
    {
      JsonObject *tool = lanes_json_object_at (conversation->tools, i);
      const char *name = lanes_json_get_string (tool, "name", "");

      if (!lanes_tool_is_computer_action (name))
        lanes_json_pack_into (tools, "{name: %s, description: %s, input_schema: %p}", name,
                              lanes_json_get_string (tool, "description", NULL),
                              json_object_dup_member (tool, "inputSchema"));
    }

  /* The first mark caches what all lanes share; the second moves with the conversation's end. */
  request->path = g_strdup ("messages");
  request->headers[0] = "anthropic-version";
  request->headers[1] = "2026-10-21";
  request->body =
      lanes_json_pack ("{model: %s, max_tokens: %d, tools: %p, "
                       "system: [{type: 'text', text: %s, cache_control: {type: 'ephemeral'}}], "
                       "cache_control: {type: 'ephemeral'}, messages: %p}",
                       conversation->model, MAX_OUTPUT_TOKENS, lanes_json_share_array (tools),
                       conversation->instructions, lanes_json_share_array (conversation->messages));
}

static int
need_element (LanesModelCall *call, JsonObject *input, const char *name, guint index)
{
  JsonArray *array = lanes_json_get_array (input, name);

  return (int) lanes_model_call_need_number (
      call, index < lanes_json_count (array) ? json_array_get_element (array, index) : NULL, name);
}

/* An action without a coordinate happens where the pointer is. */
static void
move_pointer (LanesConversation *conversation,
              LanesModelCall *call,
              JsonObject *input,
              gboolean required)
{
  if (required || (json_object_has_member (input, "coordinate") &&
                   !json_object_get_null_member (input, "coordinate")))
    {
      conversation->pointer_x = need_element (call, input, "coordinate", 0);
      conversation->pointer_y = need_element (call, input, "coordinate", 1);
    }
}

static gboolean
translate_pointer (LanesConversation *conversation,
                   LanesModelCall *call,
                   const char *action,
                   JsonObject *input)
{
  gboolean drags = g_str_equal (action, "left_click_drag"),
           moves = g_str_equal (action, "mouse_move");
  int x, y;

  move_pointer (conversation, call, input, drags || moves);
  x = conversation->pointer_x;
  y = conversation->pointer_y;

  for (gsize i = 0; i < G_N_ELEMENTS (clicks); i++)
    if (g_str_equal (action, clicks[i].name))
      {
        lanes_model_call_add (
            call, "click",
            lanes_json_pack (
                "{x: %d, y: %d, button: %s, count: %d, modifiers: %p}", x, y, clicks[i].button,
                clicks[i].count,
                lanes_model_keys_to_modifiers (json_object_get_member (input, "text"))));
        return TRUE;
      }

  if (moves)
    lanes_model_call_add (call, "move", lanes_json_pack ("{x: %d, y: %d}", x, y));
  else if (drags)
    lanes_model_call_add (call, "drag",
                          lanes_json_pack ("{path: [[%d, %d], [%d, %d]]}",
                                           need_element (call, input, "start_coordinate", 0),
                                           need_element (call, input, "start_coordinate", 1), x,
                                           y));
  else if (g_str_equal (action, "scroll"))
    lanes_model_call_add_scroll (call, x, y, lanes_json_get_string (input, "scroll_direction", ""),
                                 (int) lanes_model_call_need_member (call, input, "scroll_amount"));
  else
    return FALSE;

  if (*lanes_json_get_string (input, "text", "") != '\0')
    lanes_model_call_refuse (call, "Modifiers can only be held during a click.");
  return TRUE;
}

static void
translate_action (LanesConversation *conversation,
                  LanesModelCall *call,
                  const char *action,
                  JsonObject *input)
{
  if (g_str_equal (action, "screenshot"))
    lanes_model_call_add (call, "screenshot", NULL);
  else if (g_str_equal (action, "zoom"))
    {
      int x = need_element (call, input, "region", 0), y = need_element (call, input, "region", 1);

      lanes_model_call_add (call, "screenshot",
                            lanes_json_pack ("{region: [%d, %d, %d, %d]}", x, y,
                                             need_element (call, input, "region", 2) - x,
                                             need_element (call, input, "region", 3) - y));
    }
  else if (g_str_equal (action, "type"))
    lanes_model_call_add (
        call, "type", lanes_json_pack ("{text: %s}", lanes_json_get_string (input, "text", NULL)));
  else if (g_str_equal (action, "key"))
    {
      g_autofree char *keys = lanes_model_keys_to_chord (json_object_get_member (input, "text"));
      gint64 repeat = lanes_json_get_int (input, "repeat", 1);

      for (gint64 i = 0; i < CLAMP (repeat, 1, MAX_KEY_REPEATS); i++)
        lanes_model_call_add (call, "key", lanes_json_pack ("{keys: %s}", keys));
    }
  else if (g_str_equal (action, "wait"))
    lanes_model_call_add (
        call, "wait",
        lanes_json_pack ("{seconds: %p}", json_object_dup_member (input, "duration")));
  else if (g_str_equal (action, "cursor_position"))
    g_string_printf (call->text, "X=%d, Y=%d", conversation->pointer_x, conversation->pointer_y);
  else if (!translate_pointer (conversation, call, action, input))
    lanes_model_call_refuse (
        call,
        "The action \"%.60s\" is not available. Use a click, left_click_drag, scroll, type or key.",
        action);
}

static void
read_call (LanesConversation *conversation, JsonObject *block, LanesReply *reply)
{
  LanesModelCall *call = lanes_reply_add_call (reply, block);
  const char *name = lanes_json_get_string (block, "name", "");
  JsonObject *input = lanes_json_get_object (block, "input");

  if (input == NULL || lanes_json_get_string (block, "id", NULL) == NULL)
    reply->kind = LANES_REPLY_BROKEN;
  else if (g_str_equal (lanes_json_get_string (block, "toolset_name", ""), "computer"))
    translate_action (conversation, call, name, input);
  else if (g_str_equal (name, "computer"))
    translate_action (conversation, call, lanes_json_get_string (input, "action", ""), input);
  else
    lanes_model_call_add (call, name, lanes_json_share_object (input));
}

static LanesReplyKind
read_stop_reason (const char *reason)
{
  static const struct
  {
    const char *reason;
    LanesReplyKind kind;
  } kinds[] = {
    { "tool_use", LANES_REPLY_COMPLETE },
    { "end_turn", LANES_REPLY_COMPLETE },
    { "stop_sequence", LANES_REPLY_COMPLETE },
    { "pause_turn", LANES_REPLY_PAUSED },
    { "refusal", LANES_REPLY_REFUSED },
    { "model_context_window_exceeded", LANES_REPLY_OVERFLOWED },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (reason, kinds[i].reason))
      return kinds[i].kind;
  return LANES_REPLY_BROKEN;
}

static void
read_reply (LanesConversation *conversation, JsonObject *body, LanesReply *reply)
{
  JsonObject *usage = lanes_json_get_object (body, "usage");
  JsonArray *content = lanes_json_get_array (body, "content");

  reply->usage.cached = lanes_usage_read (usage, "cache_read_input_tokens");
  reply->usage.input = lanes_usage_read (usage, "input_tokens") +
                       lanes_usage_read (usage, "cache_creation_input_tokens") +
                       reply->usage.cached;
  reply->usage.output = lanes_usage_read (usage, "output_tokens");

  reply->kind = read_stop_reason (lanes_json_get_string (body, "stop_reason", ""));
  if (reply->kind == LANES_REPLY_REFUSED)
    lanes_reply_add_text (
        reply,
        lanes_json_get_string (lanes_json_get_object (body, "stop_details"), "explanation", NULL));
  if (reply->kind != LANES_REPLY_COMPLETE && reply->kind != LANES_REPLY_PAUSED)
    return;

  for (guint i = 0; i < lanes_json_count (content) && reply->calls->len <= LANES_MAX_CALLS; i++)
    {
      JsonObject *block = lanes_json_object_at (content, i);
      const char *type = lanes_json_get_string (block, "type", "");

      if (g_str_equal (type, "text"))
        lanes_reply_add_text (reply, lanes_json_get_string (block, "text", NULL));
      else if (g_str_equal (type, "tool_use"))
        read_call (conversation, block, reply);
    }

  if (lanes_json_count (content) == 0)
    reply->kind = LANES_REPLY_BROKEN;
  if (reply->kind != LANES_REPLY_BROKEN)
    lanes_json_pack_into (conversation->messages, "{role: 'assistant', content: %p}",
                          lanes_json_share_array (content));
}

static void
add_results (LanesConversation *conversation, const LanesReply *reply, const char *note)
{
  g_autoptr (JsonArray) content = json_array_new ();

  for (guint i = 0; i < reply->calls->len; i++)
    {
      const LanesModelCall *call = reply->calls->pdata[i];
      gboolean done = call->state == LANES_CALL_DONE;

      /* An error may hold nothing but text, so its picture follows the results. */
      lanes_json_pack_into (
          content,
          "{type: 'tool_result', tool_use_id: %s, toolset_name: %s, is_error: %p, content: [%p, "
          "%p]}",
          lanes_json_get_string (call->source, "id", NULL),
          lanes_json_get_string (call->source, "toolset_name", NULL),
          done ? NULL : lanes_json_pack ("true"),
          pack_text (call->state == LANES_CALL_SKIPPED ? NOT_EXECUTED : call->text->str),
          done ? pack_picture (call->picture) : NULL);
    }
  for (guint i = 0; i < reply->calls->len; i++)
    {
      const LanesModelCall *call = reply->calls->pdata[i];

      if (call->state != LANES_CALL_DONE && call->picture != NULL)
        json_array_add_element (content, pack_picture (call->picture));
    }
  if (note != NULL)
    json_array_add_element (content, pack_text (note));
  lanes_json_pack_into (conversation->messages, "{role: 'user', content: %p}",
                        lanes_json_share_array (content));
}

const LanesProvider lanes_anthropic_provider = {
  .name = "anthropic",
  .program = "claude",
  .base_url = "https://api.anthropic.com",
  .base_url_variable = "ANTHROPIC_BASE_URL",
  .api_version = "v1",
  .key_variables = { "ANTHROPIC_API_KEY" },
  .key_header = "x-api-key",
  .key_prefix = "",
  .max_pictures = 20,
  .add_user_turn = add_user_turn,
  .build_request = build_request,
  .read_reply = read_reply,
  .add_results = add_results,
};
