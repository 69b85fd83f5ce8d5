/* Brings what a task has downloaded out of its lane, as ordinary files and nothing else. */
#pragma once

#include "lanes-lane.h"

/* Copies into a new folder below @out, and gives the files' paths from @out. */
LANES_SUSPENDS GStrv lanes_save_downloads (LanesLane *lane,
                                           const char *out,
                                           GCancellable *cancellable,
                                           GError **error);
