/* The window's view of the daemon. It outlasts any one daemon: its lists empty when the
 * connection closes, and fill again when there is a new one.
 *
 * The properties are listed in lanes-roster.c. The signal "lane-changed" () follows a change of
 * any lane's standing, and of whether it is ending.
 */
#pragma once

#include "lanes-lane-item.h"

#define LANES_TYPE_ROSTER (lanes_roster_get_type ())
G_DECLARE_FINAL_TYPE (LanesRoster, lanes_roster, LANES, ROSTER, LanesFacts)

/* There is one, which connects when it is first asked for. */
LanesRoster *lanes_roster_get_default (void);

/* After the daemon was shut down on purpose, or could not be started. */
void lanes_roster_start_daemon (LanesRoster *self);

/* NULL unless "connected". */
LanesClient *lanes_roster_get_client (LanesRoster *self);
LanesBusRuns *lanes_roster_get_runner (LanesRoster *self);

/* For a fiber, during which the daemon may go. */
LanesClient *lanes_roster_dup_client (LanesRoster *self, GError **error);

/* LanesLaneItem, LanesNeed and LanesBusRun, oldest first. */
GListModel *lanes_roster_get_lanes (LanesRoster *self);
GListModel *lanes_roster_get_needs (LanesRoster *self);
GListModel *lanes_roster_get_runs (LanesRoster *self);

/* The roster owns what these return. NULL if there is none. */
LanesLaneItem *lanes_roster_find_lane (LanesRoster *self, const char *name);
LanesNeed *lanes_roster_find_need (LanesRoster *self, const char *id);

/* Takes a lane's trouble off the list. A question leaves it only by being answered. */
void lanes_roster_dismiss (LanesRoster *self, LanesNeed *need);

/* Whether some lane waits in line, so that a new one would too. */
gboolean lanes_roster_has_queue (LanesRoster *self);

/* Lanes that have not ended or failed. */
guint lanes_roster_count_live_lanes (LanesRoster *self);
