/* The actions "lane.open", "lane.pause" and the like, for any widget that stands for one lane. */
#pragma once

#include <gtk/gtk.h>

#include "lanes-lane-item.h"

/* Replaces those that @widget had. NULL removes them. */
void lanes_lane_actions_install (GtkWidget *widget, LanesLaneItem *item);

/* Starts the task that the lane has, or had, again. */
void lanes_lane_actions_retry (const char *lane_name);

/* The window's environment, from which an agent takes its key. D-Bus carries only UTF-8. */
GStrv lanes_lane_actions_dup_environment (void);

/* Takes the lane over, and opens its page. */
void lanes_lane_actions_take_over (LanesLaneItem *item);
