#include "config.h"

#include "lanes-backends.h"

#include "lanes-container-backend.h"
#include "lanes-error.h"

#include <glib/gi18n.h>

static struct
{
  LanesTier tier;
  GType (*get_type) (void);
  LanesBackend *backend;
} backends[] = {
  { LANES_TIER_CONTAINER, lanes_container_backend_get_type },
};

LanesBackend *
lanes_backend_for_tier (LanesTier tier, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (backends); i++)
    if (backends[i].tier == tier)
      {
        if (backends[i].backend == NULL)
          backends[i].backend = g_object_new (backends[i].get_type (), NULL);
        return backends[i].backend;
      }

  lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("This build of Lanes has no %s tier."),
              lanes_enum_to_nick (LANES_TYPE_TIER, tier));
  return NULL;
}
