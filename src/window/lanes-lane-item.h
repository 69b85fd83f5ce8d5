/* A lane as the window shows it: the daemon's facts put into words, its picture and its lease.
 *
 * The properties are listed in lanes-lane-item.c. Every text but "trouble" is fit to show. The
 * signal "history-grew" () is the fleet's, for this lane alone.
 */
#pragma once

#include "lanes-feed.h"
#include "lanes-lease.h"
#include "lanes-model.h"
#include "lanes-situation.h"

#define LANES_TYPE_LANE_ITEM (lanes_lane_item_get_type ())
G_DECLARE_FINAL_TYPE (LanesLaneItem, lanes_lane_item, LANES, LANE_ITEM, LanesFacts)

LanesLaneItem *lanes_lane_item_new (LanesBusLane *lane);

LanesBusLane *lanes_lane_item_get_lane (LanesLaneItem *self);
/* Holds the lane's other interfaces. */
LanesBusObject *lanes_lane_item_get_object (LanesLaneItem *self);
LanesFeed *lanes_lane_item_get_feed (LanesLaneItem *self);
const char *lanes_lane_item_get_name (LanesLaneItem *self);

/* Empty unless it belongs to a run. */
const char *lanes_lane_item_get_run_id (LanesLaneItem *self);

LanesStanding lanes_lane_item_get_standing (LanesLaneItem *self);

gboolean lanes_lane_item_is_over (LanesLaneItem *self);
gboolean lanes_lane_item_agent_has_control (LanesLaneItem *self);
gboolean lanes_lane_item_can_pause (LanesLaneItem *self);
gboolean lanes_lane_item_can_resume (LanesLaneItem *self);
gboolean lanes_lane_item_can_park (LanesLaneItem *self);
gboolean lanes_lane_item_is_parked (LanesLaneItem *self);

/* Whether its name, task, agent, place or last action holds @words, in any letter case. */
gboolean lanes_lane_item_matches (LanesLaneItem *self, const char *words);

/* A need for the lane's failure or its stuck agent, or NULL if it has no such trouble. */
LanesNeed *lanes_lane_item_create_trouble (LanesLaneItem *self);

/* The oldest of the lane's open questions, or NULL. */
LanesNeed *lanes_lane_item_get_need (LanesLaneItem *self);
void lanes_lane_item_set_need (LanesLaneItem *self, LanesNeed *need);

/* The property "taken-over" says when there is a lease. */
void lanes_lane_item_take_over (LanesLaneItem *self);
LanesLease *lanes_lane_item_get_lease (LanesLaneItem *self);

gboolean lanes_lane_item_is_selected (LanesLaneItem *self);
void lanes_lane_item_set_selected (LanesLaneItem *self, gboolean selected);

/* A lane that the person has ended is hidden for as long as that can be undone. */
gboolean lanes_lane_item_is_ending (LanesLaneItem *self);
void lanes_lane_item_set_ending (LanesLaneItem *self, gboolean ending);
