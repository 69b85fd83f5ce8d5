/* All lanes of this instance, and what they share. */
#pragma once

#include "lanes-lane-record.h"
#include "lanes-pool.h"

#define LANES_TYPE_FLEET (lanes_fleet_get_type ())
G_DECLARE_FINAL_TYPE (LanesFleet, lanes_fleet, LANES, FLEET, GObject)

/* Opens the settings, the history and the authority, adopts the lanes that an earlier daemon left,
 * and removes what it had half made. */
LANES_SUSPENDS LanesFleet *lanes_fleet_open (GError **error);

/* Removes every lane that is not parked, and takes no more. It fails if something is left of any
 * lane that has been removed, and is closed all the same. */
LANES_SUSPENDS gboolean lanes_fleet_close (LanesFleet *self, GError **error);

/* It has no lane, and nothing of one that is still to be removed. */
gboolean lanes_fleet_is_empty (LanesFleet *self);

/* Leaves every lane for the next daemon: an idle one parked if that loses nothing, the rest frozen.
 */
LANES_SUSPENDS void lanes_fleet_leave (LanesFleet *self);

/* From now on no lane starts, and one that stops keeps its files for the next daemon. */
void lanes_fleet_prepare_to_leave (LanesFleet *self);

/* FALSE if every lane is parked on disk, and would lose nothing with the daemon. */
gboolean lanes_fleet_needs_daemon (LanesFleet *self);

/* After the host has slept or its clock was set: sets the guests' clocks, and ends overdue
 * questions. */
void lanes_fleet_follow_clock (LanesFleet *self);

LanesHistory *lanes_fleet_get_history (LanesFleet *self);
LanesApprovals *lanes_fleet_get_approvals (LanesFleet *self);
LanesAdmission *lanes_fleet_get_admission (LanesFleet *self);
LanesPool *lanes_fleet_get_pool (LanesFleet *self);

/* Of LanesLane, oldest first. */
GListModel *lanes_fleet_get_lanes (LanesFleet *self);

/* Saves the budget. Lowering it never stops a lane. */
LANES_SUSPENDS gboolean lanes_fleet_set_budget (LanesFleet *self, guint64 bytes, GError **error);

/* Lowers the budget to @bytes without saving it, until this is called with 0 or a budget is set. */
void lanes_fleet_narrow_budget (LanesFleet *self, guint64 bytes);

/* Saves @wish, and gives it to the pool. */
LANES_SUSPENDS gboolean lanes_fleet_keep_warm (LanesFleet *self,
                                               const LanesPoolWish *wish,
                                               GError **error);

/* Checks that such a lane can run here and can ever fit. Its reservation is memory_expected. */
LANES_SUSPENDS LanesPlan *lanes_fleet_plan (LanesFleet *self,
                                            const LanesOptions *asked,
                                            GCancellable *cancellable,
                                            GError **error);

/* The same, and that its policy and destinations are sound. */
LANES_SUSPENDS gboolean lanes_fleet_check (LanesFleet *self,
                                           const LanesOptions *asked,
                                           GCancellable *cancellable,
                                           GError **error);

/* A reference to a new lane, which starts as soon as the budget has room for it. */
LANES_SUSPENDS LanesLane *lanes_fleet_create (LanesFleet *self,
                                              const LanesOptions *options,
                                              GCancellable *cancellable,
                                              GError **error);

/* Ends @lane and takes it off the list, even if it fails because something of it is left. */
LANES_SUSPENDS gboolean lanes_fleet_remove (LanesFleet *self, LanesLane *lane, GError **error);

/* The fleet owns what these return. A lane that is over has no token. */
LanesLane *lanes_fleet_find (LanesFleet *self, const char *name, GError **error);
LanesLane *lanes_fleet_find_by_token (LanesFleet *self, const char *token);
