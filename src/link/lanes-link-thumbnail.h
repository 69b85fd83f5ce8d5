/* A stream of a lane's screen, scaled down by its guest. */
#pragma once

#include "lanes-geometry.h"
#include "lanes-link.h"

/* Fails for a lane that has no X server, or a guest from before thumbnails. */
LANES_SUSPENDS GIOStream *lanes_link_open_thumbnail (LanesLink *self,
                                                     LanesSize size,
                                                     guint frame_rate,
                                                     GCancellable *cancellable,
                                                     GError **error);

/* The next update of a thumbnail of @size: the whole rows that @changed touches. NULL once the
 * stream has ended, or has said anything that does not fit. */
LANES_SUSPENDS GBytes *lanes_thumbnail_read (GInputStream *stream,
                                             LanesSize size,
                                             LanesRect *changed,
                                             GCancellable *cancellable);
