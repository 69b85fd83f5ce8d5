/* Getting an image to a cluster: with the kit added as a last layer, through the host's registry.
 */
#pragma once

#include "lanes-host.h"
#include "lanes-image.h"

/* The tag of @image with today's kit. It has the form of an id. */
LANES_SUSPENDS char *lanes_pod_image_dup_tag (const LanesImage *image, GError **error);

char *lanes_pod_image_dup_reference (LanesHost *host, const char *tag);

/* Uses the logins of `podman login` and `docker login`. */
LANES_SUSPENDS gboolean lanes_pod_image_push (LanesHost *host,
                                              const LanesImage *image,
                                              const char *tag,
                                              GCancellable *cancellable,
                                              GError **error);
