#include "lanes-gesture.h"

gboolean
lanes_gesture_get_point (LanesCall *call, LanesPoint *point, GError **error)
{
  return lanes_call_locate (call, lanes_json_get_int (call->arguments, "x", -1),
                            lanes_json_get_int (call->arguments, "y", -1), point, error);
}

gboolean
lanes_gesture_get_modifiers (LanesCall *call, LanesChord *modifiers, GError **error)
{
  JsonArray *names = lanes_json_get_array (call->arguments, "modifiers");

  *modifiers = (LanesChord){ 0 };
  for (guint i = 0; names != NULL && i < json_array_get_length (names); i++)
    if (!lanes_keys_parse_modifiers (json_array_get_string_element (names, i), modifiers, error))
      return FALSE;

  return TRUE;
}

gboolean
lanes_gesture_check_modifiers (LanesCall *call, GError **error)
{
  LanesChord modifiers;

  return lanes_gesture_get_modifiers (call, &modifiers, error);
}

void
lanes_gesture_hold (LanesCall *call, const LanesChord *chord)
{
  for (guint i = 0; i < chord->n_keys; i++)
    lanes_screen_send_key (lanes_lane_get_screen (call->lane), chord->keys[i], TRUE);
}

void
lanes_gesture_release (LanesCall *call, const LanesChord *chord)
{
  for (guint i = chord->n_keys; i > 0; i--)
    lanes_screen_send_key (lanes_lane_get_screen (call->lane), chord->keys[i - 1], FALSE);
}

void
lanes_gesture_move (LanesCall *call, LanesPoint point, guint buttons)
{
  lanes_screen_send_pointer (lanes_lane_get_screen (call->lane), point, buttons);
  lanes_lane_show_pointer (call->lane, point, FALSE);
}

void
lanes_gesture_tap (LanesCall *call, LanesPoint point, guint button)
{
  lanes_screen_send_pointer (lanes_lane_get_screen (call->lane), point, 1U << (button - 1));
  lanes_screen_send_pointer (lanes_lane_get_screen (call->lane), point, 0);
}
