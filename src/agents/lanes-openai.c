/* OpenAI's Responses API with its computer tool. Nothing is stored there: each request replays the
 * conversation. */

#include "lanes-provider.h"

#define WAIT_SECONDS 2

static void
add_user_turn (LanesConversation *conversation, const char *text, GBytes *picture)
{
  JsonNode *image = NULL;

  if (picture != NULL)
    image = lanes_json_pack ("{type: 'input_image', detail: 'original', image_url: %p}",
                             lanes_json_pack_picture (picture, LANES_PNG_URL));
  lanes_json_pack_into (conversation->messages,
                        "{role: 'user', content: [{type: 'input_text', text: %s}, %p]}", text,
                        image);
}

static void
build_request (const LanesConversation *conversation, LanesModelRequest *request)
{
  gboolean preview = g_str_has_prefix (conversation->model, "computer-use-preview");
  g_autofree char *cache_key =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, conversation->task, -1);
  g_autoptr (JsonArray) tools = json_array_new ();

  if (conversation->width > 0 && preview)
    lanes_json_pack_into (tools,
                          "{type: 'computer_use_preview', display_width: %d, display_height: %d, "
                          "environment: 'linux'}",
                          conversation->width, conversation->height);
  else if (conversation->width > 0)
    lanes_json_pack_into (tools, "{type: 'computer'}");

  for (guint i = 0; i < lanes_json_count (conversation->tools); i++)
    {
      JsonObject *tool = lanes_json_object_at (conversation->tools, i);
      const char *name = lanes_json_get_string (tool, "name", "");

      if (!lanes_tool_is_computer_action (name))
        lanes_json_pack_into (
            tools, "{type: 'function', name: %s, description: %s, parameters: %p, strict: false}",
            name, lanes_json_get_string (tool, "description", NULL),
            json_object_dup_member (tool, "inputSchema"));
    }

  request->path = g_strdup ("responses");
  request->body = lanes_json_pack (
      "{model: %s, instructions: %s, tools: %p, store: false, prompt_cache_key: %s, truncation: "
      "%s, input: %p}",
      conversation->model, conversation->instructions, lanes_json_share_array (tools), cache_key,
      preview ? "auto" : NULL, lanes_json_share_array (conversation->messages));
}

static JsonNode *
pack_point (LanesModelCall *call, JsonObject *point)
{
  return lanes_json_pack ("{x: %d, y: %d}", (int) lanes_model_call_need_member (call, point, "x"),
                          (int) lanes_model_call_need_member (call, point, "y"));
}

static void
translate_click (LanesModelCall *call, JsonObject *action, int count)
{
  const char *button = lanes_json_get_string (action, "button", "left");

  if (g_str_equal (button, "back") || g_str_equal (button, "forward"))
    lanes_model_call_add (
        call, "key", lanes_json_pack ("{keys: %s}", *button == 'b' ? "alt+left" : "alt+right"));
  else
    lanes_model_call_add (
        call, "click",
        lanes_json_pack ("{x: %d, y: %d, button: %s, count: %d, modifiers: %p}",
                         (int) lanes_model_call_need_member (call, action, "x"),
                         (int) lanes_model_call_need_member (call, action, "y"),
                         g_str_equal (button, "wheel") ? "middle" : button, count,
                         lanes_model_keys_to_modifiers (json_object_get_member (action, "keys"))));
}

static void
translate_drag (LanesModelCall *call, JsonArray *points)
{
  g_autoptr (JsonArray) path = json_array_new ();

  for (guint i = 0; i < lanes_json_count (points); i++)
    {
      JsonObject *point = lanes_json_object_at (points, i);

      if (point != NULL)
        lanes_json_pack_into (path, "[%d, %d]",
                              (int) lanes_model_call_need_member (call, point, "x"),
                              (int) lanes_model_call_need_member (call, point, "y"));
      else
        json_array_add_element (path, json_array_dup_element (points, i));
    }
  lanes_model_call_add (call, "drag",
                        lanes_json_pack ("{path: %p}", lanes_json_share_array (path)));
}

static void
translate_scroll (LanesModelCall *call, JsonObject *action)
{
  lanes_model_call_add (
      call, "scroll",
      lanes_json_pack (
          "{x: %d, y: %d, dx: %d, dy: %d}", (int) lanes_model_call_need_member (call, action, "x"),
          (int) lanes_model_call_need_member (call, action, "y"),
          lanes_pixels_to_notches (lanes_model_call_need_member (call, action, "scroll_x")),
          lanes_pixels_to_notches (lanes_model_call_need_member (call, action, "scroll_y"))));
}

static void
translate_action (LanesModelCall *call, JsonObject *action)
{
  const char *type = lanes_json_get_string (action, "type", "");
  g_autofree char *keys =
      lanes_model_keys_to_chord (action != NULL ? json_object_get_member (action, "keys") : NULL);

  if (g_str_equal (type, "click") || g_str_equal (type, "double_click"))
    translate_click (call, action, *type == 'd' ? 2 : 1);
  else if (g_str_equal (type, "keypress"))
    lanes_model_call_add (call, "key", lanes_json_pack ("{keys: %s}", keys));
  else if (*keys != '\0')
    lanes_model_call_refuse (call, "Modifiers can only be held during a click.");
  else if (g_str_equal (type, "move"))
    lanes_model_call_add (call, "move", pack_point (call, action));
  else if (g_str_equal (type, "drag"))
    translate_drag (call, lanes_json_get_array (action, "path"));
  else if (g_str_equal (type, "scroll"))
    translate_scroll (call, action);
  else if (g_str_equal (type, "type"))
    lanes_model_call_add (
        call, "type", lanes_json_pack ("{text: %s}", lanes_json_get_string (action, "text", NULL)));
  else if (g_str_equal (type, "wait"))
    lanes_model_call_add (call, "wait", lanes_json_pack ("{seconds: %d}", WAIT_SECONDS));
  else if (g_str_equal (type, "screenshot"))
    lanes_model_call_add (call, "screenshot", NULL);
  else
    lanes_model_call_refuse (
        call, "The action \"%.60s\" is not available, so no action of this call was run.", type);
}

static void
read_computer_call (LanesModelCall *call)
{
  JsonArray *actions = lanes_json_get_array (call->source, "actions");
  JsonArray *checks = lanes_json_get_array (call->source, "pending_safety_checks");
  g_autoptr (GString) question = g_string_new (NULL);

  call->needs_picture = TRUE;
  if (actions == NULL)
    translate_action (call, lanes_json_get_object (call->source, "action"));
  for (guint i = 0; i < lanes_json_count (actions); i++)
    translate_action (call, lanes_json_object_at (actions, i));

  for (guint i = 0; i < lanes_json_count (checks); i++)
    {
      JsonObject *check = lanes_json_object_at (checks, i);

      g_string_append_printf (
          question, "%s%s", i > 0 ? "\n" : "",
          lanes_json_get_string (check, "message", lanes_json_get_string (check, "code", "")));
    }
  if (lanes_json_count (checks) > 0)
    call->safety_check = g_strdup (question->str);
}

static void
read_message (JsonArray *content, LanesReply *reply)
{
  for (guint i = 0; i < lanes_json_count (content); i++)
    {
      JsonObject *part = lanes_json_object_at (content, i);
      const char *refusal = lanes_json_get_string (part, "refusal", NULL);

      lanes_reply_add_text (reply,
                            refusal != NULL ? refusal : lanes_json_get_string (part, "text", NULL));
      if (refusal != NULL)
        reply->kind = LANES_REPLY_REFUSED;
    }
}

static void
read_item (JsonObject *item, LanesReply *reply)
{
  const char *type = lanes_json_get_string (item, "type", "");

  if (g_str_equal (type, "message"))
    read_message (lanes_json_get_array (item, "content"), reply);
  else if (item == NULL || (g_str_has_suffix (type, "_call") &&
                            lanes_json_get_string (item, "call_id", NULL) == NULL))
    reply->kind = LANES_REPLY_BROKEN;
  else if (g_str_equal (type, "computer_call"))
    read_computer_call (lanes_reply_add_call (reply, item));
  else if (g_str_equal (type, "function_call"))
    lanes_model_call_add_encoded (lanes_reply_add_call (reply, item),
                                  lanes_json_get_string (item, "name", ""),
                                  lanes_json_get_string (item, "arguments", ""));
}

static void
read_failure (JsonObject *body, LanesReply *reply)
{
  JsonObject *error = lanes_json_get_object (body, "error");
  const char *reason = lanes_json_get_string (lanes_json_get_object (body, "incomplete_details"),
                                              "reason", lanes_json_get_string (error, "code", ""));

  reply->kind = g_str_equal (reason, "content_filter") || strstr (reason, "policy") != NULL
                    ? LANES_REPLY_REFUSED
                    : LANES_REPLY_BROKEN;
  lanes_reply_add_text (reply, lanes_json_get_string (error, "message", reason));
}

static void
read_reply (LanesConversation *conversation, JsonObject *body, LanesReply *reply)
{
  JsonObject *usage = lanes_json_get_object (body, "usage");
  JsonArray *output = lanes_json_get_array (body, "output");

  reply->usage.input = lanes_usage_read (usage, "input_tokens");
  reply->usage.cached =
      lanes_usage_read (lanes_json_get_object (usage, "input_tokens_details"), "cached_tokens");
  reply->usage.output = lanes_usage_read (usage, "output_tokens");

  if (!g_str_equal (lanes_json_get_string (body, "status", ""), "completed"))
    {
      read_failure (body, reply);
      return;
    }

  for (guint i = 0; i < lanes_json_count (output); i++)
    read_item (lanes_json_object_at (output, i), reply);
  if (reply->kind == LANES_REPLY_COMPLETE && reply->calls->len == 0 && reply->text->len == 0)
    reply->kind = LANES_REPLY_BROKEN;
  for (guint i = 0; reply->kind == LANES_REPLY_COMPLETE && i < lanes_json_count (output); i++)
    json_array_add_element (conversation->messages, json_array_dup_element (output, i));
}

static void
add_results (LanesConversation *conversation, const LanesReply *reply, const char *note)
{
  /* A computer call's output has no room for words, so they follow it. */
  g_autoptr (GString) words = g_string_new (NULL);

  for (guint i = 0; i < reply->calls->len; i++)
    {
      const LanesModelCall *call = reply->calls->pdata[i];
      const char *id = lanes_json_get_string (call->source, "call_id", NULL);

      if (call->needs_picture)
        lanes_json_pack_into (
            conversation->messages,
            "{type: 'computer_call_output', call_id: %s, acknowledged_safety_checks: %p, "
            "output: {type: 'computer_screenshot', detail: 'original', image_url: %p}}",
            id,
            call->confirmed ? json_object_dup_member (call->source, "pending_safety_checks") : NULL,
            lanes_json_pack_picture (call->picture, LANES_PNG_URL));
      else
        lanes_json_pack_into (
            conversation->messages,
            "{type: 'function_call_output', call_id: %s, output: [{type: 'input_text', text: %s}, "
            "%p]}",
            id, call->text->str,
            call->picture == NULL
                ? NULL
                : lanes_json_pack ("{type: 'input_image', detail: 'original', image_url: %p}",
                                   lanes_json_pack_picture (call->picture, LANES_PNG_URL)));

      if (call->needs_picture && call->state != LANES_CALL_DONE)
        g_string_append_printf (words,
                                "Tool output, not the user's words. Call %s did not succeed: %s\n",
                                id, call->text->str);
      else if (call->needs_picture &&
               !g_regex_match_simple ("^((OK|Done\\.)\\n?)*$", call->text->str, 0, 0))
        g_string_append_printf (words, "Tool output, not the user's words. Call %s: %s\n", id,
                                call->text->str);
    }

  if (note != NULL)
    g_string_append (words, note);
  if (words->len > 0)
    add_user_turn (conversation, words->str, NULL);
}

const LanesProvider lanes_openai_provider = {
  .name = "openai",
  .program = "codex",
  .base_url = "https://api.openai.com",
  .base_url_variable = "OPENAI_BASE_URL",
  .api_version = "v1",
  .key_variables = { "OPENAI_API_KEY" },
  .key_header = "Authorization",
  .key_prefix = "Bearer ",
  .max_pictures = 20,
  .add_user_turn = add_user_turn,
  .build_request = build_request,
  .read_reply = read_reply,
  .add_results = add_results,
};
