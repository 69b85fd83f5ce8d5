#include "config.h"

#include "lanes-backends.h"

#include "lanes-container-backend.h"
#include "lanes-shared-backend.h"
#include "lanes-vm-backend.h"

static LanesBackend *(*const constructors[]) (void) = {
  [LANES_TIER_CONTAINER] = lanes_container_backend_new,
  [LANES_TIER_MICROVM] = lanes_vm_backend_new_micro,
  [LANES_TIER_VM] = lanes_vm_backend_new_full,
};

LanesBackend *
lanes_backend_new (LanesTier tier)
{
  return constructors[tier]();
}

LanesBackend *
lanes_backend_for_tier (LanesTier tier)
{
  static LanesBackend *backends[G_N_ELEMENTS (constructors)];

  if (backends[tier] == NULL)
    backends[tier] = lanes_backend_new (tier);
  return backends[tier];
}

LanesBackend *
lanes_backend_for_groups (void)
{
  static LanesBackend *backend;

  if (backend == NULL)
    backend = lanes_shared_backend_new ();
  return backend;
}
