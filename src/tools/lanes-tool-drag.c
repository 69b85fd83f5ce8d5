#include "config.h"

#include "lanes-gesture.h"
#include "lanes-guard.h"

#include "lanes-settle.h"

#include <glib/gi18n.h>

#define MAX_POINTS 200
#define LEFT_BUTTON 1U

/* Programs begin a drag only after some way, so the first and the last leg go in steps. */
#define STEPS 4

static const LanesParameter parameters[] = {
  { "path", LANES_VALUE_POINTS, LANES_REQUIRED,
    "[[x, y], …]: press at the first, move through the rest, release at the last.", 2, MAX_POINTS },
  LANES_MODIFIERS_PARAMETER,
  { NULL },
};

static JsonArray *
get_path (LanesCall *call)
{
  return json_object_get_array_member (call->arguments, "path");
}

static int
get_coordinate (LanesCall *call, guint index, guint axis)
{
  return (int) json_array_get_int_element (json_array_get_array_element (get_path (call), index),
                                           axis);
}

static char *
describe (LanesCall *call)
{
  guint last = json_array_get_length (get_path (call)) - 1;

  return g_strdup_printf (_ ("Dragged from %d, %d to %d, %d"), get_coordinate (call, 0, 0),
                          get_coordinate (call, 0, 1), get_coordinate (call, last, 0),
                          get_coordinate (call, last, 1));
}

/* Moves that a program has not yet handled are merged into one, so each waits for it. */
static LANES_SUSPENDS gboolean
step_to (LanesCall *call, LanesPoint point, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (call->cancellable, error))
    return FALSE;

  lanes_gesture_move (call, point, LEFT_BUTTON);
  return lanes_settle_input (call->lane, call->cancellable, error);
}

static LANES_SUSPENDS gboolean
follow (LanesCall *call, const LanesPoint *points, guint count, GError **error)
{
  LanesPoint end = points[count - 1];

  if (!step_to (call, points[0], error))
    return FALSE;

  for (guint i = 1; i < count; i++)
    {
      LanesPoint from = points[i - 1];
      int steps = i == 1 || i == count - 1 ? STEPS : 1;

      for (int step = 1; step <= steps; step++)
        if (!step_to (call,
                      (LanesPoint){ from.x + (points[i].x - from.x) * step / steps,
                                    from.y + (points[i].y - from.y) * step / steps },
                      error))
          return FALSE;
    }

  /* A page accepts a drop only on a move within the target, and not on the one that enters it. */
  return step_to (call, (LanesPoint){ end.x + (end.x > 0 ? -1 : 1), end.y }, error) &&
         step_to (call, end, error);
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  guint count = json_array_get_length (get_path (call));
  LanesPoint points[MAX_POINTS] = { 0 };
  LanesChord modifiers;
  gboolean arrived;

  if (!lanes_gesture_get_modifiers (call, &modifiers, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!lanes_call_locate (call, get_coordinate (call, i, 0), get_coordinate (call, i, 1),
                            &points[i], error))
      return FALSE;

  /* A drag that ends on the control where it began is a click. */
  lanes_gesture_move (call, points[0], 0);
  if (!lanes_guard (call, LANES_ACTIVATION_CLICK, points[0], error))
    return FALSE;

  lanes_gesture_hold (call, &modifiers);
  arrived = follow (call, points, count, error);
  lanes_screen_release_all (lanes_lane_get_screen (call->lane));
  return arrived;
}

const LanesTool lanes_tool_drag = {
  .name = "drag",
  .description = "Drag with the left button along a path.",
  .parameters = parameters,
  .risk = LANES_RISK_INPUT,
  .needs = LANES_NEEDS_SCREEN,
  .check = lanes_gesture_check_modifiers,
  .describe = describe,
  .act = act,
};
