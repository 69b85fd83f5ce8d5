/* What lanes-host does for the daemon: the methods of this machine's own backends. */
#pragma once

#include "lanes-anchor.h"

extern const LanesErrandHandler lanes_errands[];

/* Takes up the lanes that an earlier lanes-host left, so that their caps are watched again. */
LANES_SUSPENDS void lanes_errands_begin (void);

/* Whether any lane of the tenant's is here. */
LANES_SUSPENDS gboolean lanes_errands_have_lanes (void);
