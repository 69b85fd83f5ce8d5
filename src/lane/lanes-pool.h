/* The warm pool: lanes that are started, with their desktop up, before anyone asks for them.
 *
 * A *spare* is such a lane in the backend. It has no name, gate or history, and every connection
 * that it makes is closed. It leaves the pool once, to become a lane or to be destroyed. Spares
 * live in what the budget has left over, and are given up as soon as anything else needs it.
 *
 * The signal "changed" () follows a change of any stock.
 */
#pragma once

#include "lanes-admission.h"
#include "lanes-settings.h"

typedef struct
{
  LanesPoolWish wish;
  guint n_ready;
  char *problem; /* why the last spare did not start, or NULL */

  /*< private >*/
  guint64 price; /* what the last spare cost */
  gint64 resting_until;
} LanesStock;

#define LANES_TYPE_POOL (lanes_pool_get_type ())
G_DECLARE_FINAL_TYPE (LanesPool, lanes_pool, LANES, POOL, GObject)

LanesPool *lanes_pool_new (LanesAdmission *admission, LanesAuthority *authority);

/* Destroys every spare. */
LANES_SUSPENDS void lanes_pool_close (LanesPool *self);

/* Checks that such lanes can be kept warm, and gives @wish its image's full name. */
LANES_SUSPENDS gboolean lanes_pool_check_wish (LanesPool *self,
                                               LanesPoolWish *wish,
                                               GError **error);

/* In place of the wish for the same image, tier and kind. A count of 0 ends it. */
void lanes_pool_set_wish (LanesPool *self, const LanesPoolWish *wish);

/* Of LanesStock. The pool owns them. */
GPtrArray *lanes_pool_get_stocks (LanesPool *self);

typedef struct _LanesSpare LanesSpare;

/* Sets aside a spare that is just what @options would start, or returns NULL. It is destroyed when
 * it is released, unless its link has been taken. */
LanesSpare *lanes_pool_hold_spare (LanesPool *self, const LanesOptions *options);
void lanes_spare_release (LanesSpare *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesSpare, lanes_spare_release)

const char *lanes_spare_get_id (LanesSpare *self);
const LanesPlan *lanes_spare_get_plan (LanesSpare *self);

/* From now on the lane in the backend is the caller's. */
LanesLink *lanes_spare_take_link (LanesSpare *self);
