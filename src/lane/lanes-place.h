/* Where a lane can run: the one spot that turns its options into a backend and a budget. */
#pragma once

#include "lanes-backend.h"

/* It owns its members. */
typedef struct
{
  LanesBackend *backend;
  LanesPlan *plan;
  char *host;            /* whose budget it counts against; NULL: this computer's */
  guint64 host_budget;   /* LANES_NO_BUDGET for a cluster */
  char *unit;            /* lanes that name the same one count as one whole, or NULL */
  guint64 unit_expected; /* what that whole costs beyond the memory_expected of its lanes */
} LanesPlace;

void lanes_place_free (LanesPlace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesPlace, lanes_place_free)

/* One LanesPlace or more, the best first, each with its plan. A lane starts in the first that has
 * room. If none can take such a lane, the error is that of the first. */
LANES_SUSPENDS GPtrArray *
lanes_places_find (const LanesOptions *options, GCancellable *cancellable, GError **error);

/* The one place of a lane that an earlier daemon gave @plan. It plans nothing, since the image may
 * be gone or the host out of reach. */
LANES_SUSPENDS GPtrArray *
lanes_places_recall (const LanesOptions *options, const LanesPlan *plan, GError **error);
