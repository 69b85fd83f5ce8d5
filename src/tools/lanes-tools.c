#include "config.h"

#include "lanes-tool.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-text.h"

extern const LanesTool lanes_tool_screenshot;
extern const LanesTool lanes_tool_click;
extern const LanesTool lanes_tool_move;
extern const LanesTool lanes_tool_drag;
extern const LanesTool lanes_tool_scroll;
extern const LanesTool lanes_tool_type;
extern const LanesTool lanes_tool_key;
extern const LanesTool lanes_tool_navigate;
extern const LanesTool lanes_tool_read_screen;
extern const LanesTool lanes_tool_browser_log;
extern const LanesTool lanes_tool_shell;
extern const LanesTool lanes_tool_read_file;
extern const LanesTool lanes_tool_write_file;
extern const LanesTool lanes_tool_list_files;
extern const LanesTool lanes_tool_batch;
extern const LanesTool lanes_tool_wait;
extern const LanesTool lanes_tool_ask_human;
extern const LanesTool lanes_tool_request_approval;

/* clang-format off */
static const LanesTool *const tools[] = {
  &lanes_tool_screenshot,
  &lanes_tool_click,
  &lanes_tool_move,
  &lanes_tool_drag,
  &lanes_tool_scroll,
  &lanes_tool_type,
  &lanes_tool_key,
  &lanes_tool_navigate,
  &lanes_tool_read_screen,
  &lanes_tool_browser_log,
  &lanes_tool_shell,
  &lanes_tool_read_file,
  &lanes_tool_write_file,
  &lanes_tool_list_files,
  &lanes_tool_batch,
  &lanes_tool_wait,
  &lanes_tool_ask_human,
  &lanes_tool_request_approval,
};
/* clang-format on */

static const LanesParameter showing[] = {
  { "screenshot", LANES_VALUE_FLAG, LANES_OPTIONAL,
    "Return a screenshot afterwards. Default true." },
  { "settle", LANES_VALUE_FLAG, LANES_OPTIONAL,
    "Wait for the page and the screen to settle. Default true." },
  { NULL },
};

const LanesTool *
lanes_tool_find (const char *name, GError **error)
{
  const char *names[G_N_ELEMENTS (tools) + 1] = { NULL };
  g_autofree char *shown = NULL;
  g_autofree char *all = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    {
      if (g_str_equal (tools[i]->name, name))
        return tools[i];
      names[i] = tools[i]->name;
    }

  shown = lanes_text_line (name, 40);
  all = g_strjoinv (", ", (GStrv) names);
  lanes_fail (error, LANES_ERROR_INVALID, _ ("There is no tool “%s”. The tools are: %s."), shown,
              all);
  return NULL;
}

gboolean
lanes_tool_shows_screen (const LanesTool *tool)
{
  return tool->risk == LANES_RISK_INPUT || tool->risk == LANES_RISK_BROWSES;
}

JsonObject *
lanes_tool_read_arguments (const LanesTool *tool, JsonObject *arguments, GError **error)
{
  const LanesParameter *tables[] = { tool->parameters,
                                     lanes_tool_shows_screen (tool) ? showing : NULL, NULL };

  return lanes_parameters_read (tables, arguments, error);
}

JsonArray *
lanes_tools_describe (const LanesParameter *extra)
{
  JsonArray *list = json_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    {
      JsonObject *entry = lanes_json_append_object (list);
      JsonObject *schema = lanes_schema_new ();
      gboolean harmless = tools[i]->risk == LANES_RISK_LOOKS || tools[i]->risk == LANES_RISK_WAITS;

      lanes_schema_add (schema, extra);
      lanes_schema_add (schema, tools[i]->parameters);
      if (lanes_tool_shows_screen (tools[i]))
        lanes_schema_add (schema, showing);

      json_object_set_string_member (entry, "name", tools[i]->name);
      json_object_set_string_member (entry, "description", tools[i]->description);
      json_object_set_object_member (entry, "inputSchema", schema);
      json_object_set_boolean_member (lanes_json_add_object (entry, "annotations"), "readOnlyHint",
                                      harmless);
    }
  return list;
}
