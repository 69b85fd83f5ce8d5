/* What the kernel will enforce on a container here. Podman accepts limits that it cannot apply. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-finding.h"
#include "lanes-json.h"

typedef struct
{
  gboolean caps_memory;
  gboolean caps_cpu;
  gboolean caps_processes;
  gboolean freezes;
  gboolean by_systemd;     /* it makes the cgroups */
  gboolean passes_sockets; /* SELinux may not let a socket from the host into a container */
  gboolean rootless;
} LanesContainerHost;

/* From the "host" member of `podman info`. */
LanesContainerHost lanes_container_host_from_info (JsonObject *info);

/* Asking podman is slow, so the answer is kept until the next login or probe. */
LANES_SUSPENDS gboolean lanes_container_host_get (LanesContainerHost *host,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* Asks again, and adds a LanesFinding for each limit. */
LANES_SUSPENDS void lanes_container_host_probe (GPtrArray *findings, GCancellable *cancellable);
