/* The providers' translation, without a network. JSON here has ' for its quotation marks. */

#include "lanes-provider.h"
#include "lanes-tool.h"

typedef struct
{
  const LanesProvider *provider;
  const char *before; /* what surrounds a call in a reply */
  const char *after;
} Envelope;

static const Envelope anthropic = {
  &lanes_anthropic_provider, "{'stop_reason':'tool_use','content':[{'type':'tool_use','id':'1',",
  "}]}"
};
static const Envelope openai = {
  &lanes_openai_provider, "{'status':'completed','output':[{'type':'computer_call','call_id':'1',",
  "}]}"
};
static const Envelope gemini = { &lanes_gemini_provider,
                                 "{'candidates':[{'content':{'parts':[{'functionCall':{",
                                 "}}]}}]}" };
static const Envelope compatible = { &lanes_compatible_provider,
                                     "{'choices':[{'message':{'tool_calls':[{'function':{",
                                     "}}]}}]}" };

typedef struct
{
  const char *name;
  const Envelope *envelope;
  const char *call;
  const char *actions; /* NULL: the call is refused */
  int grid;
} Translation;

/* clang-format off */
static const Translation translations[] = {
  { "modifiers", &anthropic, "'toolset_name':'computer','name':'triple_click','input':{'coordinate':[0,7],'text':'Ctrl+Shift'}",
    "click {'x':0,'y':7,'button':'left','count':3,'modifiers':['ctrl','shift']} " },
  { "click-at-the-pointer", &anthropic, "'name':'computer','input':{'action':'right_click','coordinate':null}", "click {'x':11,'y':22,'button':'right','count':1} " },
  { "zoom-has-corners", &anthropic, "'name':'computer','input':{'action':'zoom','region':[10,20,110,70]}", "screenshot {'region':[10,20,100,50]} " },
  { "key-repeats", &anthropic, "'name':'computer','input':{'action':'key','text':'Page_Up','repeat':2}", "key {'keys':'page_up'} key {'keys':'page_up'} " },
  { "scroll-left", &anthropic, "'name':'computer','input':{'action':'scroll','scroll_direction':'left','scroll_amount':2}", "scroll {'x':11,'y':22,'dx':-2,'dy':0} " },
  { "half-a-point", &anthropic, "'name':'computer','input':{'action':'left_click','coordinate':[5]}", NULL },
  { "huge-point", &anthropic, "'name':'computer','input':{'action':'left_click','coordinate':[1e300,5]}", NULL },
  { "held-key", &anthropic, "'name':'computer','input':{'action':'hold_key','text':'a'}", NULL },
  { "a-key-is-not-a-capital", &openai, "'actions':[{'type':'keypress','keys':['CTRL','A']}]", "key {'keys':'ctrl+a'} " },
  { "pixels-become-notches", &openai, "'actions':[{'type':'scroll','x':1,'y':2,'scroll_x':10,'scroll_y':-340}]", "scroll {'x':1,'y':2,'dx':1,'dy':-3} " },
  { "lone-action", &openai, "'action':{'type':'click','button':'wheel','x':1,'y':2}", "click {'x':1,'y':2,'button':'middle','count':1} " },
  { "back-button", &openai, "'actions':[{'type':'click','button':'back','x':1,'y':2}]", "key {'keys':'alt+left'} " },
  { "both-forms-of-point", &openai, "'actions':[{'type':'drag','path':[{'x':1,'y':2},[3,4]]}]", "drag {'path':[[1,2],[3,4]]} " },
  { "not-an-action", &openai, "'actions':[7]", NULL },
  { "grid", &gemini, "'name':'double_click','args':{'x':500,'y':999,'intent':'x'}", "click {'x':640,'y':799,'button':'left','count':2} " },
  { "type-keeps-the-field", &gemini, "'name':'type','args':{'text':'A'}", "type {'text':'A'} " },
  { "older-type-replaces-it", &gemini, "'name':'type_text_at','args':{'x':0,'y':0,'text':'A'}",
    "click {'x':0,'y':0} key {'keys':'ctrl+a'} key {'keys':'backspace'} type {'text':'A'} key {'keys':'enter'} " },
  { "older-drag", &gemini, "'name':'drag_and_drop','args':{'x':0,'y':0,'destination_x':100,'destination_y':100}", "drag {'path':[[0,0],[128,80]]} " },
  { "scroll-document", &gemini, "'name':'scroll_document','args':{'direction':'up'}", "scroll {'x':640,'y':400,'dx':0,'dy':-6} " },
  { "no-arguments", &gemini, "'name':'click'", NULL },
  { "quoted-numbers", &compatible, "'name':'click','arguments':{'x':'5','y':6,'count':null}", "click {'x':5,'y':6} " },
  { "text-stays-text", &compatible, "'name':'type','arguments':{'text':'5'}", "type {'text':'5'} " },
  { "grid", &compatible, "'name':'drag','arguments':{'path':[[500,500],[1000,1000]]}", "drag {'path':[[640,400],[1279,799]]} ", 1000 },
  { "broken-arguments", &compatible, "'name':'click','arguments':'{x:'", NULL },
};

static const struct { const LanesProvider *provider; const char *body; LanesReplyKind kind; } endings[] = {
  { &lanes_anthropic_provider, "{'stop_reason':'pause_turn','content':[{'type':'text','text':'a'}]}", LANES_REPLY_PAUSED },
  { &lanes_anthropic_provider, "{'stop_reason':'model_context_window_exceeded'}", LANES_REPLY_OVERFLOWED },
  { &lanes_anthropic_provider, "{'stop_reason':'schema_enforcement_failed','content':[{}]}", LANES_REPLY_BROKEN },
  { &lanes_anthropic_provider, "{'stop_reason':'tool_use','content':[{'type':'tool_use'}]}", LANES_REPLY_BROKEN },
  { &lanes_openai_provider, "{'status':'failed','error':{'code':'server_error'}}", LANES_REPLY_BROKEN },
  { &lanes_openai_provider, "{'status':'incomplete','incomplete_details':{'reason':'content_filter'}}", LANES_REPLY_REFUSED },
  { &lanes_openai_provider, "{'status':'completed','output':[null]}", LANES_REPLY_BROKEN },
  { &lanes_gemini_provider, "{'candidates':[{'finishReason':'MALFORMED_FUNCTION_CALL'}]}", LANES_REPLY_BROKEN },
  { &lanes_gemini_provider, "{'candidates':[{'content':{'parts':[{'functionCall':{'name':'wait','args':{'safety_decision':{'decision':'block'}}}}]}}]}", LANES_REPLY_REFUSED },
  { &lanes_compatible_provider, "{'choices':[{'message':{'content':'<tool_call>click</tool_call>'}}]}", LANES_REPLY_BROKEN },
};
/* clang-format on */

static LanesReply *
read_reply (const LanesProvider *provider, const char *text, int grid, guint *n_messages)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  g_autoptr (JsonObject) body = lanes_json_parse_object (json, -1, NULL);
  g_autoptr (JsonArray) tools = lanes_tools_describe (NULL);
  g_autoptr (JsonArray) messages = json_array_new ();
  LanesConversation conversation = { "m", "", "", tools, 1280, 800, grid, 11, 22, messages };
  LanesReply *reply = lanes_reply_new ();

  g_assert_nonnull (body);
  provider->read_reply (&conversation, body, reply);
  *n_messages = json_array_get_length (messages);
  return reply;
}

static void
test_translation (gconstpointer data)
{
  const Translation *test = data;
  g_autofree char *body =
      g_strconcat (test->envelope->before, test->call, test->envelope->after, NULL);
  g_autoptr (GString) actions = g_string_new (NULL);
  guint n_messages;
  g_autoptr (LanesReply) reply =
      read_reply (test->envelope->provider, body, test->grid, &n_messages);
  const LanesModelCall *call;

  g_assert_cmpuint (reply->calls->len, ==, 1);
  call = reply->calls->pdata[0];
  for (guint i = 0; call->problem == NULL && i < call->actions->len; i++)
    {
      const LanesModelAction *action = call->actions->pdata[i];
      g_autoptr (JsonObject) accepted =
          lanes_tool_read_arguments (lanes_tool_find (action->tool, NULL), action->arguments, NULL);
      g_autofree char *arguments = lanes_json_print_object (action->arguments);

      g_assert_nonnull (accepted);
      g_string_append_printf (actions, "%s %s ", action->tool,
                              g_strdelimit (arguments, "\"", '\''));
    }
  g_assert_cmpstr (call->problem == NULL ? actions->str : NULL, ==, test->actions);
}

static void
test_only_whole_replies_are_kept (void)
{
  guint n_messages;

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_autoptr (LanesReply) reply =
          read_reply (endings[i].provider, endings[i].body, 0, &n_messages);

      g_assert_cmpint (reply->kind, ==, endings[i].kind);
      g_assert_cmpuint (n_messages, ==, reply->kind == LANES_REPLY_PAUSED);
    }

  for (const LanesProvider *const *provider = lanes_providers (); *provider != NULL; provider++)
    {
      g_autoptr (LanesReply) reply = read_reply (
          *provider, "{'usage':7,'content':1,'choices':[1],'candidates':{}}", 0, &n_messages);

      g_assert_cmpint (reply->kind, ==, LANES_REPLY_BROKEN);
    }
}

static void
test_anthropic_tool_suits_the_model (void)
{
  static const char *const cases[][3] = {
    { "claude-haiku-4-5-20251001", "computer_20250124", "computer-use-2025-01-24" },
    { "claude-opus-4-6", "computer_20251124", "computer-use-2025-11-24" },
    { "claude-opus-4-8", "computer_toolset_20260801", NULL },
    { "claude-not-yet-made", "computer_toolset_20260801", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (LanesModelRequest) request = { 0 };
      JsonArray *tools;

      lanes_anthropic_provider.build_request (
          &(LanesConversation){ cases[i][0], "", "", NULL, 1280, 800 }, &request);
      tools = lanes_json_get_array (json_node_get_object (request.body), "tools");
      g_assert_cmpstr (lanes_json_get_string (lanes_json_object_at (tools, 0), "type", NULL), ==,
                       cases[i][1]);
      g_assert_cmpstr (request.headers[3], ==, cases[i][2]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (translations); i++)
    {
      g_autofree char *path = g_strdup_printf (
          "/agents/%s/%s", translations[i].envelope->provider->name, translations[i].name);

      g_test_add_data_func (path, &translations[i], test_translation);
    }
  g_test_add_func ("/agents/anthropic/tool-suits-the-model", test_anthropic_tool_suits_the_model);
  g_test_add_func ("/agents/providers/only-whole-replies-are-kept",
                   test_only_whole_replies_are_kept);
  return g_test_run ();
}
