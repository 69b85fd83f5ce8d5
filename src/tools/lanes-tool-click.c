#include "config.h"

/* click and move. */
#include "lanes-gesture.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-guard.h"

/* In the order of X's buttons. */
static const char *const buttons[] = { "left", "middle", "right", NULL };

static const LanesParameter click_parameters[] = {
  LANES_POINT_PARAMETERS (LANES_OPTIONAL),
  { "ref", LANES_VALUE_TEXT, LANES_OPTIONAL, "A ref from read_screen, instead of x and y.",
    .max = 200 },
  { "button", LANES_VALUE_CHOICE, LANES_OPTIONAL, "Default left.", .choices = buttons },
  { "count", LANES_VALUE_INTEGER, LANES_OPTIONAL, "2 for a double click, 3 for a triple click.", 1,
    3 },
  LANES_MODIFIERS_PARAMETER,
  { NULL },
};

static const LanesParameter move_parameters[] = {
  LANES_POINT_PARAMETERS (LANES_REQUIRED),
  { NULL },
};

static guint
get_button (LanesCall *call)
{
  const char *name = lanes_json_get_string (call->arguments, "button", buttons[0]);

  for (guint i = 1; buttons[i] != NULL; i++)
    if (g_str_equal (buttons[i], name))
      return i + 1;

  return 1;
}

static gboolean
check_click (LanesCall *call, GError **error)
{
  int n_coordinates =
      json_object_has_member (call->arguments, "x") + json_object_has_member (call->arguments, "y");

  if (n_coordinates != (json_object_has_member (call->arguments, "ref") ? 0 : 2))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Give either “x” and “y”, or a “ref” from read_screen."));
  return lanes_gesture_check_modifiers (call, error);
}

static LANES_SUSPENDS gboolean
find_ref (LanesCall *call, const char *ref, GError **error)
{
  g_autoptr (LanesLink) link = lanes_lane_dup_link (call->lane, call->cancellable, error);
  LanesScreen *screen = lanes_lane_get_screen (call->lane);
  LanesPoint *point = &call->point;

  if (link == NULL ||
      !lanes_link_locate (link, ref, &point->x, &point->y, call->cancellable, error))
    return FALSE;
  if ((guint) point->x >= lanes_screen_get_width (screen) ||
      (guint) point->y >= lanes_screen_get_height (screen))
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("That control is off the screen. Move its window first."));
  return TRUE;
}

static LANES_SUSPENDS gboolean
gate_click (LanesCall *call, GError **error)
{
  const char *ref = lanes_json_get_string (call->arguments, "ref", NULL);

  if (ref != NULL ? !find_ref (call, ref, error)
                  : !lanes_gesture_get_point (call, &call->point, error))
    return FALSE;

  /* The right button only opens a menu. */
  return get_button (call) == 3 || lanes_guard (call, LANES_ACTIVATION_CLICK, call->point, error);
}

static char *
describe_click (LanesCall *call)
{
  int x = (int) lanes_json_get_int (call->arguments, "x", call->point.x);
  int y = (int) lanes_json_get_int (call->arguments, "y", call->point.y);

  if (get_button (call) == 3)
    return g_strdup_printf (_ ("Right-clicked at %d, %d"), x, y);
  if (lanes_json_get_int (call->arguments, "count", 1) == 2)
    return g_strdup_printf (_ ("Double-clicked at %d, %d"), x, y);
  return g_strdup_printf (_ ("Clicked at %d, %d"), x, y);
}

static gboolean
click (LanesCall *call, GError **error)
{
  LanesChord modifiers;
  LanesPoint point = call->point;

  if (!lanes_gesture_get_modifiers (call, &modifiers, error))
    return FALSE;

  lanes_gesture_move (call, point, 0);
  lanes_gesture_hold (call, &modifiers);
  for (gint64 i = lanes_json_get_int (call->arguments, "count", 1); i > 0; i--)
    lanes_gesture_tap (call, point, get_button (call));
  lanes_gesture_release (call, &modifiers);
  lanes_lane_show_pointer (call->lane, point, TRUE);
  return TRUE;
}

static char *
describe_move (LanesCall *call)
{
  return g_strdup_printf (_ ("Pointed at %d, %d"),
                          (int) lanes_json_get_int (call->arguments, "x", 0),
                          (int) lanes_json_get_int (call->arguments, "y", 0));
}

static gboolean
move (LanesCall *call, GError **error)
{
  LanesPoint point;

  if (!lanes_gesture_get_point (call, &point, error))
    return FALSE;

  lanes_gesture_move (call, point, 0);
  return TRUE;
}

const LanesTool lanes_tool_click = {
  .name = "click",
  .description = "Click at a point of the last full screenshot, or on a ref from read_screen.",
  .parameters = click_parameters,
  .risk = LANES_RISK_INPUT,
  .needs = LANES_NEEDS_SCREEN,
  .check = check_click,
  .gate = gate_click,
  .describe = describe_click,
  .act = click,
};

const LanesTool lanes_tool_move = {
  .name = "move",
  .description = "Move the pointer without clicking, to hover over something.",
  .parameters = move_parameters,
  .risk = LANES_RISK_INPUT,
  .needs = LANES_NEEDS_SCREEN,
  .describe = describe_move,
  .act = move,
};
