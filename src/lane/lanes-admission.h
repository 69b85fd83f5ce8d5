/* Starts each queued lane as soon as a budget has room for it.
 *
 * It follows the lanes that it was given. One whose phase is "queued" gets a place at the end of
 * the line, and in its turn lanes_lane_admit(). One that has holds_memory counts against its
 * budget.
 *
 * The signal "changed" () follows a change of this computer's budget or of its use.
 */
#pragma once

#include "lanes-budget.h"
#include "lanes-lane.h"
#include "lanes-place.h"

#define LANES_TYPE_ADMISSION (lanes_admission_get_type ())
G_DECLARE_FINAL_TYPE (LanesAdmission, lanes_admission, LANES, ADMISSION, GObject)

LanesAdmission *lanes_admission_new (void);

/* Admits no more. */
void lanes_admission_close (LanesAdmission *self);

/* This computer's account. */
const LanesAccount *lanes_admission_get_account (LanesAdmission *self);
void lanes_admission_set_budget (LanesAdmission *self, guint64 bytes);

/* Takes out of @places those that are larger than their whole budget. Fails if none is left. */
gboolean lanes_admission_sift (LanesAdmission *self, GPtrArray *places, GError **error);

/* @lane has the backend and the plan of the first of @places. If it starts in another, it gets that
 * one's, and it stays there from then on. Its option "on" then names the host, or is NULL. */
void lanes_admission_add (LanesAdmission *self, LanesLane *lane, GPtrArray *places);
void lanes_admission_remove (LanesAdmission *self, LanesLane *lane);
