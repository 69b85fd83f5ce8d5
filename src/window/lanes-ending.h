/* Ending lanes with an undo. They are paused and hidden at once, and removed when the toast goes.
 */
#pragma once

#include <adwaita.h>

/* @items holds one or more LanesLaneItem. The caller shows the toast. */
AdwToast *lanes_ending_begin (GPtrArray *items);
