#include "config.h"

#include "lanes-gesture.h"

#include "lanes-error.h"

#include <glib/gi18n.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#define MAX_NOTCHES 100

/* X's buttons. */
enum
{
  WHEEL_UP = 4,
  WHEEL_DOWN,
  WHEEL_LEFT,
  WHEEL_RIGHT
};

static const LanesParameter parameters[] = {
  LANES_POINT_PARAMETERS (LANES_REQUIRED),
  { "dx", LANES_VALUE_INTEGER, LANES_OPTIONAL,
    "Wheel notches, not pixels, to the right; negative is left.", -MAX_NOTCHES, MAX_NOTCHES },
  { "dy", LANES_VALUE_INTEGER, LANES_OPTIONAL,
    "Wheel notches, not pixels, down; negative is up. A notch is about 120 pixels in the browser.",
    -MAX_NOTCHES, MAX_NOTCHES },
  LANES_MODIFIERS_PARAMETER,
  { NULL },
};

static int
get_notches (LanesCall *call, const char *axis)
{
  return (int) lanes_json_get_int (call->arguments, axis, 0);
}

static gboolean
check (LanesCall *call, GError **error)
{
  if (!json_object_has_member (call->arguments, "dx") &&
      !json_object_has_member (call->arguments, "dy"))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("Say how far to scroll, with “dx” or “dy”."));
  return lanes_gesture_check_modifiers (call, error);
}

static char *
describe (LanesCall *call)
{
  int dx = get_notches (call, "dx");
  int dy = get_notches (call, "dy");

  if (ABS (dx) > ABS (dy))
    return g_strdup (dx < 0 ? _ ("Scrolled left") : _ ("Scrolled right"));
  return g_strdup (dy < 0 ? _ ("Scrolled up") : _ ("Scrolled down"));
}

/* Without a guest the pointer is QEMU's. It has one wheel, which Shift turns sideways in browsers
 * and in GTK. */
static void
scroll_sideways (LanesCall *call, LanesPoint point, int dx)
{
  gboolean has_one_wheel = !lanes_lane_get_plan (call->lane)->has_guest;
  LanesChord shift = { { XKB_KEY_Shift_R }, has_one_wheel && dx != 0 };
  guint back = has_one_wheel ? WHEEL_UP : WHEEL_LEFT;

  lanes_gesture_hold (call, &shift);
  for (int i = 0; i < ABS (dx); i++)
    lanes_gesture_tap (call, point, dx < 0 ? back : back + 1);
  lanes_gesture_release (call, &shift);
}

static gboolean
act (LanesCall *call, GError **error)
{
  int dx = get_notches (call, "dx");
  int dy = get_notches (call, "dy");
  LanesChord modifiers;
  LanesPoint point;

  if (!lanes_gesture_get_point (call, &point, error) ||
      !lanes_gesture_get_modifiers (call, &modifiers, error))
    return FALSE;

  lanes_gesture_move (call, point, 0);
  lanes_gesture_hold (call, &modifiers);
  for (int i = 0; i < ABS (dy); i++)
    lanes_gesture_tap (call, point, dy < 0 ? WHEEL_UP : WHEEL_DOWN);
  scroll_sideways (call, point, dx);
  lanes_gesture_release (call, &modifiers);
  return TRUE;
}

const LanesTool lanes_tool_scroll = {
  .name = "scroll",
  .description = "Turn the mouse wheel over a point.",
  .parameters = parameters,
  .risk = LANES_RISK_INPUT,
  .needs = LANES_NEEDS_SCREEN,
  .check = check,
  .describe = describe,
  .act = act,
};
