/* What the files of LanesFleet share. */
#pragma once

#include "lanes-admission.h"
#include "lanes-fleet.h"
#include "lanes-lane-private.h"

struct _LanesFleet
{
  GObject parent_instance;
  GListStore *lanes;
  GHashTable *names;     /* of the lanes, and of those being made */
  GHashTable *leftovers; /* id → LanesBackend, of what is not listed and could not be destroyed */
  LanesHistory *history;
  LanesApprovals *approvals;
  LanesAuthority *authority;
  LanesAdmission *admission;
  LanesPool *pool;
  LanesSettings settings;
  LanesLock settings_lock; /* held while they are changed and saved */
  guint last_number;
  gboolean closed;
};

/* Lists @lane and hands it to admission. @places is as for lanes_admission_add(). */
void lanes_fleet_add (LanesFleet *self, LanesLane *lane, GPtrArray *places);

/* NULL past the end. The fleet keeps it alive. */
LanesLane *lanes_fleet_peek (LanesFleet *self, guint position);
void lanes_fleet_stop_admitting (LanesFleet *self);

/* lanes-fleet-adopt.c: the recorded lanes to adopt, oldest first. @spared gets the ids that are no
 * leftovers. It fails, with nothing changed, if a record is of a newer format. */
LANES_SUSPENDS GPtrArray *lanes_fleet_recall (LanesFleet *self, GHashTable *spared, GError **error);
LANES_SUSPENDS void lanes_fleet_adopt (LanesFleet *self, LanesLane *lane);
