/* Starts each queued lane as soon as a budget has room for it, and keeps those that run within it.
 *
 * It follows the lanes that it was given. One whose phase is "queued" gets a place at the end of
 * the line, and in its turn lanes_lane_admit(). One that has holds_memory counts against its
 * budget.
 *
 * The signal "changed" () follows each new reckoning of this computer's account.
 */
#pragma once

#include "lanes-budget.h"
#include "lanes-lane.h"
#include "lanes-place.h"

#define LANES_TYPE_ADMISSION (lanes_admission_get_type ())
G_DECLARE_FINAL_TYPE (LanesAdmission, lanes_admission, LANES, ADMISSION, GObject)

LANES_SUSPENDS LanesAdmission *lanes_admission_open (void);

/* Nothing is admitted, parked or cut back before this, so that every lane is counted first. */
void lanes_admission_begin (LanesAdmission *self);

/* Admits no more. */
void lanes_admission_close (LanesAdmission *self);

/* Saves what it has learned of the lanes that have ended. */
LANES_SUSPENDS void lanes_admission_flush (LanesAdmission *self);

/* This computer's account. */
const LanesAccount *lanes_admission_get_account (LanesAdmission *self);
void lanes_admission_set_budget (LanesAdmission *self, guint64 budget, guint64 tolerated);
void lanes_admission_set_warm (LanesAdmission *self, guint64 committed, guint64 used);

void lanes_admission_set_host_budget (LanesAdmission *self, const char *host, guint64 bytes);

/* Whether a lane that is not over is on @host, or may yet start there. */
gboolean lanes_admission_has_lanes_for (LanesAdmission *self, const char *host);

/* Gives @places, of a lane with @options, the reservations that it has learned, and takes out those
 * that are larger than their whole budget. Fails if none is left. */
gboolean lanes_admission_sift (LanesAdmission *self,
                               const LanesOptions *options,
                               GPtrArray *places,
                               GError **error);

/* @lane has the backend and the plan of the first of @places. If it starts in another, it gets that
 * one's, and it stays there from then on. Its option "on" then names the host, or is NULL. A lane
 * from the warm pool has its memory already, and does not queue. */
void lanes_admission_add (LanesAdmission *self, LanesLane *lane, GPtrArray *places);
void lanes_admission_remove (LanesAdmission *self, LanesLane *lane);

gboolean lanes_admission_move_to_front (LanesAdmission *self, LanesLane *lane, GError **error);

/* Raises the cap of a running lane to @bytes, and reserves all of it. */
LANES_SUSPENDS gboolean lanes_admission_give_memory (LanesAdmission *self,
                                                     LanesLane *lane,
                                                     guint64 bytes,
                                                     GError **error);
