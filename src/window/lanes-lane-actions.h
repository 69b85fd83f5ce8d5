/* The actions "lane.open", "lane.end" and the like, for any widget that stands for one lane. */
#pragma once

#include <gtk/gtk.h>

#include "lanes-lane-item.h"

/* Replaces those that @widget had. NULL leaves an empty group. Children find only the groups of
 * an ancestor that had one before they were put in a window. */
void lanes_lane_actions_install (GtkWidget *widget, LanesLaneItem *item);

/* Starts the task that the lane has, or had, again. */
void lanes_lane_actions_retry (const char *lane_name);

/* Takes the lane over, and opens its page. */
void lanes_lane_actions_take_over (LanesLaneItem *item);

void lanes_lane_actions_pause (LanesLaneItem *item);
void lanes_lane_actions_resume (LanesLaneItem *item);
void lanes_lane_actions_park (LanesLaneItem *item);

/* Gives @button the menu of those actions. It costs more than a tile, so it is made when opened. */
void lanes_lane_actions_add_menu (GtkMenuButton *button);
