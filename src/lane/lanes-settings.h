/* What the person has chosen for this instance, kept in settings.json. */
#pragma once

#include "lanes-fiber.h"

typedef struct
{
  guint64 budget; /* 0: the default */
} LanesSettings;

/* A missing file gives the defaults. */
LANES_SUSPENDS gboolean lanes_settings_load (LanesSettings *self, GError **error);
LANES_SUSPENDS gboolean lanes_settings_save (const LanesSettings *self, GError **error);
