/* The backends of an SSH host. Each method is a request to lanes-host, which calls the same method
 * of the ordinary backend there; src/hosts/outpost has that side.
 */
#pragma once

#include "lanes-host.h"

#define LANES_TYPE_SSH_BACKEND (lanes_ssh_backend_get_type ())
G_DECLARE_FINAL_TYPE (LanesSshBackend, lanes_ssh_backend, LANES, SSH_BACKEND, GObject)

/* Makes those of the first @n_tiers tiers, which share one line. Disposing of one closes it. */
void lanes_ssh_backends_new (LanesHost *host, LanesBackend **backends, guint n_tiers);
