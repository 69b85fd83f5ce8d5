/* The table of backends, one for each tier. */
#pragma once

#include "lanes-backend.h"

/* This process's backend for @tier, made on first use. The table owns it. */
LanesBackend *lanes_backend_for_tier (LanesTier tier);

/* Another, which knows of the lanes only what the next daemon would. */
LanesBackend *lanes_backend_new (LanesTier tier);

/* This process's backend for lanes that share a microVM. */
LanesBackend *lanes_backend_for_groups (void);
