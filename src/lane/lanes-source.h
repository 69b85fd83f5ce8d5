/* A lane that forks are made of, and the save that they start from.
 *
 * It stands for one lane and not for a name, so whoever was given it can fork no other, whatever
 * is called so later. It also serves after that lane has gone. While it lives, its key works as the
 * option "from".
 */
#pragma once

#include "lanes-fleet.h"
#include "lanes-save.h"

typedef enum
{
  LANES_SOURCE_ONCE,   /* every fork starts from the same moment */
  LANES_SOURCE_LATEST, /* the lane is saved again if it has been used, and no person has it */
  LANES_SOURCE_AGENTS, /* the same, and not even the first save may show a takeover */
} LanesSourceUse;

#define LANES_TYPE_SOURCE (lanes_source_get_type ())
G_DECLARE_FINAL_TYPE (LanesSource, lanes_source, LANES, SOURCE, GObject)

/* The source whose key is @from, or else a new one for the lane of that name. Saves nothing yet. */
LanesSource *
lanes_source_open (LanesFleet *fleet, const char *from, LanesSourceUse use, GError **error);

/* Makes @options ask for a fork of this source. */
void lanes_source_point_options (LanesSource *self, LanesOptions *options);

/* Fills @options in from the lane's. Refuses one that a copy of the lane cannot have. */
gboolean lanes_source_complete_options (LanesSource *self, LanesOptions *options, GError **error);

LanesLane *lanes_source_get_lane (LanesSource *self);

/* A lane that has ended gives its last save, or else its checkpoint. */
LANES_SUSPENDS LanesSave *
lanes_source_dup_save (LanesSource *self, GCancellable *cancellable, GError **error);
