#include "config.h"

#include "lanes-script.h"

#include "lanes-error.h"
#include "lanes-tool.h"

#include <glib/gi18n.h>

#define MAX_TEXT_BYTES 65536
#define MAX_PACE_SECONDS 60

/* Every key but "arguments", which belongs to the tool. */
static const LanesParameter keys[] = {
  { "tool", LANES_VALUE_TEXT, .max = MAX_TEXT_BYTES },
  { "say", LANES_VALUE_TEXT, .max = MAX_TEXT_BYTES },
  { "expect", LANES_VALUE_TEXT, .max = MAX_TEXT_BYTES },
  { "answer", LANES_VALUE_TEXT, .max = MAX_TEXT_BYTES },
  { "label", LANES_VALUE_TEXT, .max = MAX_TEXT_BYTES },
  { "else", LANES_VALUE_TEXT, .max = MAX_TEXT_BYTES },
  { "pace", LANES_VALUE_NUMBER, .max = MAX_PACE_SECONDS },
  { NULL },
};

static void
clear_step (gpointer data)
{
  json_object_unref (((LanesScriptStep *) data)->source);
}

static gboolean
check_step (const LanesScriptStep *step, GError **error)
{
  g_autoptr (JsonObject) rest = lanes_json_copy_object (step->source);
  g_autoptr (JsonObject) checked = NULL;
  g_autoptr (JsonObject) arguments = NULL;
  const LanesTool *tool;

  json_object_remove_member (rest, "arguments");
  checked = lanes_parameters_read ((const LanesParameter *[]){ keys, NULL }, rest, error);
  if (checked == NULL)
    return FALSE;
  if (json_object_has_member (step->source, "arguments") &&
      (step->tool == NULL || step->arguments == NULL))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Write a call as {\"tool\": NAME, \"arguments\": {…}}."));
  if (step->tool == NULL)
    return TRUE;

  tool = lanes_tool_find (step->tool, error);
  return tool != NULL &&
         (arguments = lanes_tool_read_arguments (tool, step->arguments, error)) != NULL;
}

static gboolean
add_step (GArray *steps, guint line, const char *text, double *pace, GError **error)
{
  JsonObject *source = lanes_json_parse_object (text, -1, NULL);
  LanesScriptStep step = {
    .line = line,
    .source = source,
    .say = lanes_json_get_string (source, "say", NULL),
    .tool = lanes_json_get_string (source, "tool", NULL),
    .arguments = lanes_json_get_object (source, "arguments"),
    .expect = lanes_json_get_string (source, "expect", NULL),
    .answer = lanes_json_get_string (source, "answer", NULL),
    .otherwise = -1,
    .pause_ms = (guint) (*pace * 1000),
  };

  if (source == NULL)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("This is not one JSON object. Write a call as {\"tool\": NAME, \"arguments\": {…}}."));
  *pace = lanes_json_get_double (source, "pace", *pace);
  g_array_append_val (steps, step);
  return check_step (&step, error);
}

static gboolean
link_steps (GArray *steps, GError **error)
{
  g_autoptr (GHashTable) labels = g_hash_table_new (g_str_hash, g_str_equal);
  LanesScriptStep *first = (LanesScriptStep *) steps->data;

  for (LanesScriptStep *step = first; step < first + steps->len; step++)
    {
      const char *label = lanes_json_get_string (step->source, "label", NULL);

      if (label != NULL && !g_hash_table_insert (labels, (gpointer) label, step))
        return lanes_fail (error, LANES_ERROR_INVALID,
                           _ ("Line %u: An earlier line has this label too."), step->line);
    }

  for (LanesScriptStep *step = first; step < first + steps->len; step++)
    {
      const char *label = lanes_json_get_string (step->source, "else", NULL);
      LanesScriptStep *target = label != NULL ? g_hash_table_lookup (labels, label) : NULL;

      if (target != NULL)
        step->otherwise = (int) (target - first);
      else if (label != NULL)
        return lanes_fail (error, LANES_ERROR_INVALID,
                           _ ("Line %u: No line has the label that “else” names."), step->line);
    }
  return TRUE;
}

GArray *
lanes_script_parse (const char *text, GError **error)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (LanesScriptStep));
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  double pace = 0;

  g_array_set_clear_func (steps, clear_step);
  for (guint i = 0; lines[i] != NULL; i++)
    if (*g_strstrip (lines[i]) != '\0' && *lines[i] != '#' &&
        !add_step (steps, i + 1, lines[i], &pace, error))
      {
        g_prefix_error (error, _ ("Line %u: "), i + 1);
        return NULL;
      }

  if (steps->len == 0)
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("The script is empty. Write a tool call on each line."));
      return NULL;
    }
  return link_steps (steps, error) ? g_steal_pointer (&steps) : NULL;
}
