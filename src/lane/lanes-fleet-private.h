/* What the files of LanesFleet share. */
#pragma once

#include "lanes-admission.h"
#include "lanes-fleet.h"
#include "lanes-lane-private.h"
#include "lanes-settings.h"

struct _LanesFleet
{
  GObject parent_instance;
  GListStore *lanes;
  GHashTable *names; /* of the lanes, and of those being made */
  LanesHistory *history;
  LanesApprovals *approvals;
  LanesAuthority *authority;
  LanesAdmission *admission;
  LanesSettings settings;
  guint last_number;
  gboolean closed;
};

/* Lists @lane and hands it to admission. @places is as for lanes_admission_add(). */
void lanes_fleet_add (LanesFleet *self, LanesLane *lane, GPtrArray *places);
