/* Getting an image to an SSH host. It has the same id there, and a name that cannot clash with
 * those of the host's own Lanes.
 */
#pragma once

#include "lanes-image.h"
#include "lanes-ssh-line.h"

/* Has the host list @image, so that it can plan for it, and sends the kernel that @tier needs.
 * @is_there tells whether it has the image's files too. */
LANES_SUSPENDS gboolean lanes_ssh_image_announce (LanesSshLine *line,
                                                  const LanesImage *image,
                                                  LanesTier tier,
                                                  gboolean *is_there,
                                                  GCancellable *cancellable,
                                                  GError **error);

LANES_SUSPENDS gboolean lanes_ssh_image_send (LanesSshLine *line,
                                              const LanesImage *image,
                                              const char *outbox,
                                              GCancellable *cancellable,
                                              GError **error);
