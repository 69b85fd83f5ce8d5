/* The container tier: podman, with no network and no files of the host. */
#pragma once

#include "lanes-backend.h"

#define LANES_TYPE_CONTAINER_BACKEND (lanes_container_backend_get_type ())
G_DECLARE_FINAL_TYPE (LanesContainerBackend,
                      lanes_container_backend,
                      LANES,
                      CONTAINER_BACKEND,
                      GObject)

LanesBackend *lanes_container_backend_new (void);

/* What podman calls the container of this instance's lane @id. */
char *lanes_container_backend_dup_name (const char *id);
