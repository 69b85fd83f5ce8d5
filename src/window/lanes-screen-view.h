/* A lane's live screen, in its own shape, with the agent's pointer and a ripple for each click.
 *
 * It takes no input; see LanesTakeover. It asks for "frame-rate" frames a second while someone can
 * see it, and for none otherwise. It is scaled up only if "enlarges" is set.
 */
#pragma once

#include <adwaita.h>

#include "lanes-lane-item.h"

#define LANES_TYPE_SCREEN_VIEW (lanes_screen_view_get_type ())
G_DECLARE_FINAL_TYPE (LanesScreenView, lanes_screen_view, LANES, SCREEN_VIEW, GtkWidget)

/* @item may be NULL. */
void lanes_screen_view_set_item (LanesScreenView *self, LanesLaneItem *item);

/* For a view that stays mapped while it is scrolled out of sight. */
void lanes_screen_view_set_in_view (LanesScreenView *self, gboolean in_view);

/* Lets the lane scale its picture down itself, for a view on which nothing is decided. */
void lanes_screen_view_take_thumbnails (LanesScreenView *self);

/* Marks a part of the lane's screen. An empty @target marks nothing. */
void lanes_screen_view_set_target (LanesScreenView *self, const GdkRectangle *target);

/* The lane's pixel nearest to a point of the widget. FALSE if the point is not on the picture. */
gboolean
lanes_screen_view_locate (LanesScreenView *self, double x, double y, int *lane_x, int *lane_y);
