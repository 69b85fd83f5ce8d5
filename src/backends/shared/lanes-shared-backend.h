/* Lanes that share a microVM with the others of their group, which the option "share" names.
 *
 * Each has its own user, namespaces and cgroup there, and its wire is one channel of the VM's.
 */
#pragma once

#include "lanes-backend.h"

#define LANES_TYPE_SHARED_BACKEND (lanes_shared_backend_get_type ())
G_DECLARE_FINAL_TYPE (LanesSharedBackend, lanes_shared_backend, LANES, SHARED_BACKEND, GObject)

LanesBackend *lanes_shared_backend_new (void);

/* What the VM of a lane with @options is likely to cost the host, beyond its lanes' own memory. */
guint64 lanes_shared_backend_estimate_vm (const LanesOptions *options);
