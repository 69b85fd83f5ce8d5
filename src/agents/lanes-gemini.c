/* Gemini's generateContent with its computer tool, in the desktop's words and the older browser's.
 */

#include "lanes-provider.h"

#define GRID 1000
#define BROWSER_ONLY_MODELS "2\\.5-computer-use|3-flash-preview|3\\.1-pro-preview"
#define DEFAULT_SCROLL_PIXELS 300

static const struct
{
  const char *name;
  const char *button;
  int count;
} clicks[] = {
  { "click", "left", 1 },        { "click_at", "left", 1 },       { "double_click", "left", 2 },
  { "triple_click", "left", 3 }, { "middle_click", "middle", 1 }, { "right_click", "right", 1 },
};

/* Functions that are one tool call whatever their arguments. */
static const struct
{
  const char *name;
  const char *tool;
  const char *arguments;
} fixed_calls[] = {
  { "take_screenshot", "screenshot", "{}" },
  { "open_web_browser", "screenshot", "{}" },
  { "go_back", "key", "{\"keys\": \"alt+left\"}" },
  { "go_forward", "key", "{\"keys\": \"alt+right\"}" },
  { "wait_5_seconds", "wait", "{\"seconds\": 5}" },
};

static JsonNode *
pack_picture (GBytes *picture)
{
  if (picture == NULL)
    return NULL;
  return lanes_json_pack ("{inlineData: {mimeType: 'image/png', data: %p}}",
                          lanes_json_pack_picture (picture, ""));
}

static void
add_user_turn (LanesConversation *conversation, const char *text, GBytes *picture)
{
  lanes_json_pack_into (conversation->messages, "{role: 'user', parts: [{text: %s}, %p]}", text,
                        pack_picture (picture));
}

static gboolean
is_browser_only (const LanesConversation *conversation)
{
  return g_regex_match_simple (BROWSER_ONLY_MODELS, conversation->model, 0, 0);
}

static void
build_request (const LanesConversation *conversation, LanesModelRequest *request)
{
  gboolean browser = conversation->width > 0 && is_browser_only (conversation);
  g_autofree char *model = g_uri_escape_string (
      conversation->model +
          (g_str_has_prefix (conversation->model, "models/") ? strlen ("models/") : 0),
      NULL, FALSE);
  g_autoptr (JsonArray) functions = json_array_new ();
  JsonNode *computer = NULL;

  /* Nothing stays pressed between two calls, since a person may take over there. */
  if (browser)
    computer = lanes_json_pack ("{computerUse: {environment: 'ENVIRONMENT_BROWSER', "
                                "excludedPredefinedFunctions: ['search']}}");
  else if (conversation->width > 0)
    computer = lanes_json_pack (
        "{computerUse: {environment: 'ENVIRONMENT_DESKTOP', "
        "excludedPredefinedFunctions: ['mouse_down', 'mouse_up', 'key_down', 'key_up']}}");

  for (guint i = 0; i < lanes_json_count (conversation->tools); i++)
    {
      JsonObject *tool = lanes_json_object_at (conversation->tools, i);
      const char *name = lanes_json_get_string (tool, "name", "");

      if (!lanes_tool_is_computer_action (name) && !(browser && g_str_equal (name, "navigate")))
        lanes_json_pack_into (functions, "{name: %s, description: %s, parametersJsonSchema: %p}",
                              name, lanes_json_get_string (tool, "description", NULL),
                              json_object_dup_member (tool, "inputSchema"));
    }

  request->path = g_strdup_printf ("models/%s:generateContent", model);
  request->body =
      lanes_json_pack ("{systemInstruction: {parts: [{text: %s}]}, tools: [%p, "
                       "{functionDeclarations: %p}], contents: %p}",
                       conversation->instructions, computer, lanes_json_share_array (functions),
                       lanes_json_share_array (conversation->messages));
}

/* One function call that is being translated. */
typedef struct
{
  const LanesConversation *conversation;
  LanesModelCall *call;
  JsonObject *args;
} Function;

/* Google's guide and its sample spell some arguments differently. */
static const char *
spelling (const Function *function, const char *name, const char *other)
{
  return json_object_has_member (function->args, other) &&
                 !json_object_has_member (function->args, name)
             ? other
             : name;
}

static int
need_x (const Function *function, const char *name)
{
  return lanes_grid_to_pixel (lanes_model_call_need_member (function->call, function->args, name),
                              GRID, function->conversation->width);
}

static int
need_y (const Function *function, const char *name)
{
  return lanes_grid_to_pixel (lanes_model_call_need_member (function->call, function->args, name),
                              GRID, function->conversation->height);
}

static void
add_key (const Function *function, const char *keys)
{
  lanes_model_call_add (function->call, "key", lanes_json_pack ("{keys: %s}", keys));
}

static void
add_at_point (const Function *function, const char *tool)
{
  lanes_model_call_add (
      function->call, tool,
      lanes_json_pack ("{x: %d, y: %d}", need_x (function, "x"), need_y (function, "y")));
}

static void
translate_move (const Function *function)
{
  add_at_point (function, "move");
}

static void
add_typing (const Function *function, gboolean by_default)
{
  if (json_object_has_member (function->args, "x"))
    add_at_point (function, "click");
  if (lanes_json_get_boolean (function->args, "clear_before_typing", by_default))
    {
      add_key (function, "ctrl+a");
      add_key (function, "backspace");
    }
  lanes_model_call_add (
      function->call, "type",
      lanes_json_pack ("{text: %s}", lanes_json_get_string (function->args, "text", NULL)));
  if (lanes_json_get_boolean (function->args, "press_enter", by_default))
    add_key (function, "enter");
}

static void
translate_type (const Function *function)
{
  add_typing (function, FALSE);
}

static void
translate_type_at (const Function *function)
{
  add_typing (function, TRUE);
}

static void
translate_keys (const Function *function)
{
  g_autofree char *keys = lanes_model_keys_to_chord (
      json_object_get_member (function->args, spelling (function, "keys", "key")));

  add_key (function, keys);
}

static void
translate_drag (const Function *function)
{
  lanes_model_call_add (
      function->call, "drag",
      lanes_json_pack ("{path: [[%d, %d], [%d, %d]]}",
                       need_x (function, spelling (function, "start_x", "x")),
                       need_y (function, spelling (function, "start_y", "y")),
                       need_x (function, spelling (function, "end_x", "destination_x")),
                       need_y (function, spelling (function, "end_y", "destination_y"))));
}

static void
translate_scroll (const Function *function)
{
  const LanesConversation *conversation = function->conversation;
  gboolean has_point = json_object_has_member (function->args, "x");
  double pixels = has_point ? DEFAULT_SCROLL_PIXELS : conversation->height * 0.8;

  if (json_object_has_member (function->args, "magnitude_in_pixels"))
    pixels = lanes_model_call_need_member (function->call, function->args, "magnitude_in_pixels");
  else if (json_object_has_member (function->args, "magnitude"))
    pixels = need_y (function, "magnitude");
  lanes_model_call_add_scroll (
      function->call, has_point ? need_x (function, "x") : conversation->width / 2,
      has_point ? need_y (function, "y") : conversation->height / 2,
      lanes_json_get_string (function->args, "direction", ""), lanes_pixels_to_notches (pixels));
}

static void
translate_wait (const Function *function)
{
  gboolean given = json_object_has_member (function->args, "seconds");

  lanes_model_call_add (
      function->call, "wait",
      lanes_json_pack ("{seconds: %p}", given ? json_object_dup_member (function->args, "seconds")
                                              : lanes_json_pack ("%d", 1)));
}

static const struct
{
  const char *name;
  void (*translate) (const Function *function);
} translations[] = {
  { "move", translate_move },
  { "hover_at", translate_move },
  { "type", translate_type },
  { "type_text_at", translate_type_at },
  { "press_key", translate_keys },
  { "hotkey", translate_keys },
  { "key_combination", translate_keys },
  { "drag_and_drop", translate_drag },
  { "scroll", translate_scroll },
  { "scroll_at", translate_scroll },
  { "scroll_document", translate_scroll },
  { "wait", translate_wait },
};

static gboolean
translate_predefined (const Function *function, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (clicks); i++)
    if (g_str_equal (name, clicks[i].name))
      {
        lanes_model_call_add (function->call, "click",
                              lanes_json_pack ("{x: %d, y: %d, button: %s, count: %d}",
                                               need_x (function, "x"), need_y (function, "y"),
                                               clicks[i].button, clicks[i].count));
        return TRUE;
      }
  for (gsize i = 0; i < G_N_ELEMENTS (fixed_calls); i++)
    if (g_str_equal (name, fixed_calls[i].name))
      return lanes_model_call_add_encoded (function->call, fixed_calls[i].tool,
                                           fixed_calls[i].arguments);
  for (gsize i = 0; i < G_N_ELEMENTS (translations); i++)
    if (g_str_equal (name, translations[i].name))
      {
        translations[i].translate (function);
        return TRUE;
      }
  return FALSE;
}

static void
read_call (const LanesConversation *conversation, JsonObject *source, LanesReply *reply)
{
  const char *name = lanes_json_get_string (source, "name", "");
  JsonObject *sent = lanes_json_get_object (source, "args");
  JsonObject *safety = lanes_json_get_object (sent, "safety_decision");
  g_autoptr (JsonObject) args = lanes_json_copy_object (sent);
  Function function = { conversation, lanes_reply_add_call (reply, source), args };
  const char *explanation = lanes_json_get_string (safety, "explanation", "");

  lanes_reply_add_text (reply, lanes_json_get_string (sent, "intent", NULL));
  json_object_remove_member (args, "intent");
  json_object_remove_member (args, "safety_decision");

  function.call->needs_picture =
      conversation->width > 0 &&
      (translate_predefined (&function, name) || g_str_equal (name, "navigate"));
  if (function.call->actions->len == 0)
    lanes_model_call_add (function.call, name, lanes_json_share_object (args));

  if (g_str_equal (lanes_json_get_string (safety, "decision", ""), "require_confirmation"))
    function.call->safety_check = g_strdup (explanation);
  else if (sent != NULL && json_object_has_member (sent, "safety_decision"))
    {
      reply->kind = LANES_REPLY_REFUSED;
      lanes_reply_add_text (reply, explanation);
    }
}

static LanesReplyKind
read_finish_reason (const char *reason)
{
  if (g_str_equal (reason, "STOP"))
    return LANES_REPLY_COMPLETE;
  if (g_regex_match_simple (
          "SAFETY|PROHIBITED|RECITATION|BLOCKLIST|SPII|MODEL_ARMOR|ESCALATION|PUP_", reason, 0, 0))
    return LANES_REPLY_REFUSED;
  return LANES_REPLY_BROKEN;
}

static void
read_reply (LanesConversation *conversation, JsonObject *body, LanesReply *reply)
{
  JsonObject *usage = lanes_json_get_object (body, "usageMetadata");
  JsonObject *candidate = lanes_json_object_at (lanes_json_get_array (body, "candidates"), 0);
  JsonObject *content = lanes_json_get_object (candidate, "content");
  JsonArray *parts = lanes_json_get_array (content, "parts");
  const char *blocked =
      lanes_json_get_string (lanes_json_get_object (body, "promptFeedback"), "blockReason", NULL);
  const char *reason = lanes_json_get_string (candidate, "finishReason", "STOP");

  reply->usage.input = lanes_usage_read (usage, "promptTokenCount") +
                       lanes_usage_read (usage, "toolUsePromptTokenCount");
  reply->usage.cached = lanes_usage_read (usage, "cachedContentTokenCount");
  reply->usage.output = lanes_usage_read (usage, "candidatesTokenCount") +
                        lanes_usage_read (usage, "thoughtsTokenCount");

  reply->kind = blocked != NULL ? LANES_REPLY_REFUSED : read_finish_reason (reason);
  if (reply->kind != LANES_REPLY_COMPLETE)
    {
      lanes_reply_add_text (reply, blocked != NULL ? blocked : reason);
      return;
    }

  for (guint i = 0; i < lanes_json_count (parts); i++)
    {
      JsonObject *part = lanes_json_object_at (parts, i);
      JsonObject *call = lanes_json_get_object (part, "functionCall");

      if (call != NULL)
        read_call (conversation, call, reply);
      else if (!lanes_json_get_boolean (part, "thought", FALSE))
        lanes_reply_add_text (reply, lanes_json_get_string (part, "text", NULL));
    }

  if (reply->calls->len == 0 && reply->text->len == 0)
    reply->kind = LANES_REPLY_BROKEN;
  else if (reply->kind == LANES_REPLY_COMPLETE)
    lanes_json_pack_into (conversation->messages, "{role: 'model', parts: %p}",
                          lanes_json_share_array (parts));
}

static void
add_results (LanesConversation *conversation, const LanesReply *reply, const char *note)
{
  g_autoptr (JsonArray) parts = json_array_new ();

  for (guint i = 0; i < reply->calls->len; i++)
    {
      const LanesModelCall *call = reply->calls->pdata[i];
      gboolean done = call->state == LANES_CALL_DONE;

      /* The browser-only models want a URL in each response. The picture shows the real one. */
      lanes_json_pack_into (
          parts,
          "{functionResponse: {id: %s, name: %s, response: {output: %s, error: %s, url: %s, "
          "safety_acknowledgement: %s}, parts: %p}}",
          lanes_json_get_string (call->source, "id", NULL),
          lanes_json_get_string (call->source, "name", ""), done ? call->text->str : NULL,
          done ? NULL : call->text->str, is_browser_only (conversation) ? "about:blank" : NULL,
          call->confirmed ? "true" : NULL,
          call->picture != NULL ? lanes_json_pack ("[%p]", pack_picture (call->picture)) : NULL);
    }
  lanes_json_pack_into (conversation->messages, "{role: 'user', parts: %p}",
                        lanes_json_share_array (parts));
  if (note != NULL)
    add_user_turn (conversation, note, NULL);
}

const LanesProvider lanes_gemini_provider = {
  .name = "gemini",
  .program = "gemini",
  .base_url = "https://generativelanguage.googleapis.com",
  .base_url_variable = "GOOGLE_GEMINI_BASE_URL",
  .api_version = "v1beta",
  .key_variables = { "GEMINI_API_KEY", "GOOGLE_API_KEY" },
  .key_header = "x-goog-api-key",
  .key_prefix = "",
  .max_pictures = 20,
  .add_user_turn = add_user_turn,
  .build_request = build_request,
  .read_reply = read_reply,
  .add_results = add_results,
};
