/* The window's view of the daemon. It outlasts any one daemon: its lists empty when the
 * connection closes, and fill again when there is a new one.
 *
 * The properties are listed in lanes-roster.c.
 *
 * Signals:
 *   "lane-changed" ()     a lane's standing has changed, or whether it is ending or selected
 *   "regrouped" ()        a run has come or gone, or a lane has joined one
 *   "screen-replaced" ()  a lane has a new screen, perhaps of another shape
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

/* A heading for the lanes of a run, or for those that have none if @id is empty. */
char *lanes_roster_describe_run (LanesRoster *self, const char *id);

/* The place of a run among the others. Lanes that have none come before them all, at 0. */
guint lanes_roster_rank_run (LanesRoster *self, const char *id);

/* While the person is "selecting", a click on a tile selects its lane. Stopping unselects all. */
gboolean lanes_roster_is_selecting (LanesRoster *self);
void lanes_roster_set_selecting (LanesRoster *self, gboolean selecting);

/* Whether some lane waits in line, so that a new one would too. */
gboolean lanes_roster_has_queue (LanesRoster *self);

/* Lanes that run or are about to: not those that are parked, have ended or have failed. */
guint lanes_roster_count_busy_lanes (LanesRoster *self);
