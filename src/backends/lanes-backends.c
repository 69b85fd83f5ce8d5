#include "config.h"

#include "lanes-backends.h"

#include "lanes-container-backend.h"
#include "lanes-error.h"
#include "lanes-shared-backend.h"
#include "lanes-vm-backend.h"

#include <glib/gi18n.h>

static LanesBackend *(*const constructors[]) (void) = {
  [LANES_TIER_CONTAINER] = lanes_container_backend_new,
  [LANES_TIER_MICROVM] = lanes_vm_backend_new_micro,
  [LANES_TIER_VM] = lanes_vm_backend_new_full,
};

LanesBackend *
lanes_backend_new (LanesTier tier, GError **error)
{
  if (tier < G_N_ELEMENTS (constructors))
    return constructors[tier]();

  lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("This build of Lanes has no %s tier."),
              lanes_enum_to_nick (LANES_TYPE_TIER, tier));
  return NULL;
}

LanesBackend *
lanes_backend_for_tier (LanesTier tier, GError **error)
{
  static LanesBackend *backends[G_N_ELEMENTS (constructors)];
  LanesBackend *backend = tier < G_N_ELEMENTS (backends) ? backends[tier] : NULL;

  if (backend == NULL && (backend = lanes_backend_new (tier, error)) != NULL)
    backends[tier] = backend;
  return backend;
}

LanesBackend *
lanes_backend_for_groups (void)
{
  static LanesBackend *backend;

  if (backend == NULL)
    backend = lanes_shared_backend_new ();
  return backend;
}
