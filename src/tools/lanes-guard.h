/* Asks first, before input activates a control whose label suggests a risky action.
 *
 * The label is the lane's word. So this only adds a question: where the guest finds no control,
 * the input goes ahead, and the requests that it causes meet the gate like any other.
 */
#pragma once

#include "lanes-link-look.h"
#include "lanes-tool.h"

/* Call it just before the input is sent. @point is for LANES_ACTIVATION_CLICK. */
LANES_SUSPENDS gboolean lanes_guard (LanesCall *call,
                                     LanesActivation activation,
                                     LanesPoint point,
                                     GError **error);

/* The same for a key. Most keys activate nothing. */
LANES_SUSPENDS gboolean lanes_guard_key (LanesCall *call, guint32 keysym, GError **error);

/* Types @text, and guards each key in it that may activate a control. */
LANES_SUSPENDS gboolean lanes_guard_and_type (LanesCall *call, const char *text, GError **error);
