/* One container in the watchdog's care: it is measured, and held to the caps on memory, threads and
 * CPU that the kernel does not enforce.
 *
 * The functions block, and may be called from any worker thread. The signal comes in the main one:
 *   "breach" (const char *text, LanesBreach breach)  it passed a cap, and this is what was done
 */
#pragma once

#include "lanes-caps.h"
#include "lanes-cgroup.h"
#include "lanes-culprit.h"
#include "lanes-odometer.h"

#define LANES_TYPE_WARD (lanes_ward_get_type ())
G_DECLARE_FINAL_TYPE (LanesWard, lanes_ward, LANES, WARD, GObject)

/* For podman's container @name, whose id is @id and whose first process is @pid. */
LanesWard *lanes_ward_new (const char *name,
                           const char *id,
                           GPid pid,
                           const LanesCaps *caps,
                           const LanesContainerHost *host,
                           GError **error);

/* These two never change, and do not block. The cgroup is NULL unless the kernel caps the memory.
 */
const LanesCensus *lanes_ward_get_census (LanesWard *self);
const LanesCgroup *lanes_ward_get_cgroup (LanesWard *self);

void lanes_ward_set_caps (LanesWard *self, const LanesCaps *caps);

/* While someone else keeps the container frozen, its CPU is left to them. */
void lanes_ward_set_frozen (LanesWard *self, gboolean frozen);

void lanes_ward_expect_helpers (LanesWard *self);

/* What the container costs the host, with its helpers, among @n_containers. */
guint64 lanes_ward_measure (LanesWard *self, guint n_containers);

typedef struct
{
  LanesStanding standing;
  guint64 uncharged; /* the part of its use that is not in its cgroup */
  guint64 margin;    /* how far it may grow before the watchdog has to act */
  gboolean is_busy;  /* it is near its CPU cap, or a process of it is being ended */
} LanesReport;

/* Looks and acts, unless @now shows that the container can neither have passed a cap nor have grown
 * by @common_margin. */
LanesReport lanes_ward_patrol (LanesWard *self, const LanesOdometer *now, guint64 common_margin);

/* All containers together are @excess over the budget. Ends a process of this one, unless a closer
 * look shows that it had been overrated by that much. */
void lanes_ward_cut_back (LanesWard *self, guint64 excess);

/* Emits "breach". */
G_GNUC_PRINTF (3, 4)
void lanes_ward_tell (LanesWard *self, LanesBreach breach, const char *format, ...);

/* Ends @resident, and returns its name in a form that is safe to show. */
char *lanes_ward_end (LanesWard *self, const LanesResident *resident);
