/* The container tier on a Kubernetes cluster: a lane is a pod. Disposing of it closes its lines. */
#pragma once

#include "lanes-host.h"

#define LANES_TYPE_POD_BACKEND (lanes_pod_backend_get_type ())
G_DECLARE_FINAL_TYPE (LanesPodBackend, lanes_pod_backend, LANES, POD_BACKEND, GObject)

LanesBackend *lanes_pod_backend_new (LanesHost *host);
