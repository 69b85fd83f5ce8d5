/* One lane's pod: making it, the line to lanes-pod inside it, and removing it. */
#pragma once

#include "lanes-host.h"
#include "lanes-line.h"
#include "lanes-pod-spec.h"

#define LANES_TYPE_POD (lanes_pod_get_type ())
G_DECLARE_FINAL_TYPE (LanesPod, lanes_pod, LANES, POD, LanesLine)

/* Its signal "waiting" (const char *id, const char *text) says what a start is waiting for. */
LanesPod *lanes_pod_new (LanesHost *host, const char *id);

/* Returns once the pod runs and has been seen to reach nothing, unless the person has accepted that
 * it may. @unpullable tells that the failure was the registry's. */
LANES_SUSPENDS gboolean lanes_pod_start (LanesPod *self,
                                         const LanesPodOrder *order,
                                         gboolean *unpullable,
                                         GCancellable *cancellable,
                                         GError **error);

/* Why it stopped, in a sentence. NULL if cancelled. */
LANES_SUSPENDS char *lanes_pod_wait_for_exit (LanesPod *self, GCancellable *cancellable);

/* Closes the line, and removes the pod and then its policy. */
LANES_SUSPENDS gboolean lanes_pod_remove (LanesPod *self, GCancellable *cancellable);
