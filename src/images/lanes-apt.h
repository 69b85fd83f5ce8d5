/* What the host's apt knows about reaching Debian. */
#pragma once

#include "lanes-fiber.h"

/* Lines of a sources.list for @release on the host's own mirrors. Empty if it has none. */
LANES_SUSPENDS GStrv lanes_apt_find_sources (const char *release, GCancellable *cancellable);

/* The same, from lines that each hold a repository's label and address, between tabs. */
GStrv lanes_apt_choose_sources (const char *targets, const char *release);

/* Shell commands that export the host's proxies. They go in a file, so that no image keeps them. */
LANES_SUSPENDS char *lanes_apt_dup_proxy_settings (GCancellable *cancellable);
