#include "config.h"

#include "lanes-gesture.h"

#include "lanes-guard.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

static const LanesParameter parameters[] = {
  { "keys", LANES_VALUE_TEXT, LANES_REQUIRED,
    "A key such as Enter, or keys to hold together such as ctrl+shift+t. Spaces separate presses "
    "that follow each other: \"Tab Tab Enter\".",
    .max = 4096 },
  { NULL },
};

static const char *
get_keys (LanesCall *call)
{
  return json_object_get_string_member (call->arguments, "keys");
}

static gboolean
check (LanesCall *call, GError **error)
{
  g_autoptr (GArray) chords = lanes_keys_parse (get_keys (call), error);

  return chords != NULL;
}

static char *
describe (LanesCall *call)
{
  g_autofree char *shown = lanes_text_line (get_keys (call), 60);

  return g_strdup_printf (_ ("Pressed %s"), shown);
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  g_autoptr (GArray) chords = lanes_keys_parse (get_keys (call), error);

  for (guint i = 0; i < chords->len; i++)
    {
      /* Nothing is held or queued here, so a takeover can stop the rest. */
      if (i > 0 &&
          (!lanes_screen_sync (lanes_lane_get_screen (call->lane), call->cancellable, error) ||
           g_cancellable_set_error_if_cancelled (call->cancellable, error)))
        return FALSE;

      for (guint k = 0; k < g_array_index (chords, LanesChord, i).n_keys; k++)
        if (!lanes_guard_key (call, g_array_index (chords, LanesChord, i).keys[k], error))
          return FALSE;

      lanes_gesture_hold (call, &g_array_index (chords, LanesChord, i));
      lanes_gesture_release (call, &g_array_index (chords, LanesChord, i));
    }

  return TRUE;
}

const LanesTool lanes_tool_key = {
  .name = "key",
  .description = "Press a key or a shortcut. For text, use type.",
  .parameters = parameters,
  .risk = LANES_RISK_INPUT,
  .needs = LANES_NEEDS_SCREEN,
  .check = check,
  .describe = describe,
  .act = act,
};
