#include "lanes-provider.h"

#include <math.h>

#define PIXELS_PER_NOTCH 100

static const LanesProvider *const providers[] = {
  &lanes_anthropic_provider,
  &lanes_openai_provider,
  &lanes_gemini_provider,
  &lanes_compatible_provider,
  NULL,
};

const LanesProvider *const *
lanes_providers (void)
{
  return providers;
}

const LanesProvider *
lanes_provider_find (const char *name)
{
  for (guint i = 0; providers[i] != NULL; i++)
    if (g_str_equal (providers[i]->name, name))
      return providers[i];
  return NULL;
}

void
lanes_model_request_clear (LanesModelRequest *self)
{
  g_free (self->path);
  g_clear_pointer (&self->body, json_node_unref);
}

gboolean
lanes_tool_is_computer_action (const char *tool)
{
  static const char *const names[] = { "screenshot", "click", "move", "drag", "scroll",
                                       "type",       "key",   "wait", NULL };

  return g_strv_contains (names, tool);
}

JsonObject *
lanes_conversation_find_schema (const LanesConversation *self, const char *name)
{
  for (guint i = 0; i < lanes_json_count (self->tools); i++)
    {
      JsonObject *tool = lanes_json_object_at (self->tools, i);

      if (g_str_equal (lanes_json_get_string (tool, "name", ""), name))
        return lanes_json_get_object (tool, "inputSchema");
    }
  return NULL;
}

JsonNode *
lanes_json_pack_picture (GBytes *picture, const char *prefix)
{
  g_autofree char *base64 = NULL;
  g_autofree char *text = NULL;

  if (picture == NULL)
    return NULL;
  base64 = g_base64_encode (g_bytes_get_data (picture, NULL), g_bytes_get_size (picture));
  text = g_strconcat (prefix, base64, NULL);
  return lanes_json_pack ("%s", text);
}

char *
lanes_model_keys_to_chord (JsonNode *names)
{
  JsonArray *array =
      names != NULL && JSON_NODE_HOLDS_ARRAY (names) ? json_node_get_array (names) : NULL;
  g_autoptr (GString) chord = g_string_new (NULL);

  if (names != NULL && lanes_json_holds_string (names))
    g_string_append (chord, json_node_get_string (names));
  for (guint i = 0; i < lanes_json_count (array); i++)
    {
      JsonNode *name = json_array_get_element (array, i);

      g_string_append_printf (chord, "%s%s", i > 0 ? "+" : "",
                              lanes_json_holds_string (name) ? json_node_get_string (name) : "");
    }

  /* Models write the names of keys, so the A of CTRL+A is not a capital that needs Shift. */
  return g_ascii_strdown (chord->str, -1);
}

JsonNode *
lanes_model_keys_to_modifiers (JsonNode *names)
{
  g_autofree char *chord = lanes_model_keys_to_chord (names);
  g_auto (GStrv) keys = g_strsplit (chord, "+", -1);
  g_autoptr (JsonArray) array = json_array_new ();

  for (GStrv key = keys; *key != NULL; key++)
    json_array_add_string_element (array, *key);
  return keys[0] != NULL ? lanes_json_share_array (array) : NULL;
}

int
lanes_pixels_to_notches (double pixels)
{
  return pixels == 0 ? 0
                     : (int) copysign (fmax (1, round (fabs (pixels) / PIXELS_PER_NOTCH)), pixels);
}

void
lanes_model_call_add_scroll (LanesModelCall *call, int x, int y, const char *direction, int notches)
{
  static const struct
  {
    const char *name;
    int dx, dy;
  } directions[] = {
    { "up", 0, -1 },
    { "down", 0, 1 },
    { "left", -1, 0 },
    { "right", 1, 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (directions); i++)
    if (g_ascii_strcasecmp (direction, directions[i].name) == 0)
      {
        lanes_model_call_add (call, "scroll",
                              lanes_json_pack ("{x: %d, y: %d, dx: %d, dy: %d}", x, y,
                                               directions[i].dx * notches,
                                               directions[i].dy * notches));
        return;
      }
  lanes_model_call_refuse (call, "The direction must be up, down, left or right.");
}

int
lanes_grid_to_pixel (double value, int grid, int size)
{
  /* Models that count to the grid's size mean the last pixel by it. */
  return value == grid ? size - 1 : (int) floor (value * size / grid);
}
