/* The lanes that share a VM, as one unit of trust, policy and parking.
 *
 * One kernel is all that stands between them, so what holds for one is taken to hold for all: that
 * it has something private, that an agent has run code in it, and which sites it may reach. A lane
 * is a member from when it is added to the fleet until it is over, and holds a reference.
 */
#pragma once

#include "lanes-fleet.h"

#define LANES_TYPE_GROUP (lanes_group_get_type ())
G_DECLARE_FINAL_TYPE (LanesGroup, lanes_group, LANES, GROUP, GObject)

/* Whether a lane with @options and @gate may be added to @fleet. One that names no group may. */
gboolean
lanes_group_check (LanesFleet *fleet, const LanesOptions *options, LanesGate *gate, GError **error);

/* Makes @lane a member of the group that it names, if any. */
void lanes_group_join (LanesFleet *fleet, LanesLane *lane);

/* References to the other members of @lane's group; none if it is in none. */
GPtrArray *lanes_group_dup_fellows (LanesLane *lane);

/* lanes-lane-park.c: has those of them that are parked queue to wake. */
void lanes_lane_rouse_fellows (LanesLane *self);
