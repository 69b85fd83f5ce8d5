/* The person's pointer and keyboard, sent to a lane through a view of its screen.
 *
 * A view takes input only while one of these exists. Whenever the view or its window loses the
 * focus, every key and button in the lane is released.
 *
 * The property "has-keyboard" says where keys go, and "preedit" what an input method is still
 * composing. The signal "left" () asks for the focus to be moved elsewhere.
 */
#pragma once

#include "lanes-screen-view.h"

#define LANES_TYPE_TAKEOVER (lanes_takeover_get_type ())
G_DECLARE_FINAL_TYPE (LanesTakeover, lanes_takeover, LANES, TAKEOVER, LanesFacts)

/* @view must be in a window. */
LanesTakeover *lanes_takeover_new (LanesScreenView *view, LanesLease *lease);

/* Where in the view the person is likely to be typing. */
const GdkRectangle *lanes_takeover_get_caret (LanesTakeover *self);
