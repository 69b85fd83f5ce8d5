/* What the whole host has done since it booted. No container can have done more, so these few
 * counters tell the watchdog when a container is worth a look. */
#pragma once

#include <glib.h>

typedef struct
{
  gint64 time_ms;    /* monotonic */
  guint64 allocated; /* bytes, never less what was freed */
  guint64 busy_ms;   /* of all cores */
  guint64 kills;     /* for want of memory */

  /* As they are now. */
  guint threads;
  guint64 available;
} LanesOdometer;

LanesOdometer lanes_odometer_read (void);
