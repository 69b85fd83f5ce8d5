/* Long work on a lane that needs no dialog. It has a bar at the foot of the window, so the person
 * can go on answering other lanes, and ends in a toast. */
#pragma once

#include "lanes-lane-item.h"

/* Calls @method of the lane, such as "Forks.Checkpoint", and takes a floating @arguments, which may
 * be NULL. The bar says @doing, and the toast @done or what went wrong. */
LANES_SUSPENDS void lanes_job_run (LanesLaneItem *item,
                                   const char *method,
                                   GVariant *arguments,
                                   const char *doing,
                                   const char *done);
