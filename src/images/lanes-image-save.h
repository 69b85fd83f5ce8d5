/* Images made from what a lane has become. Its data is hostile, and nothing of it is run. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-image-job.h"
#include "lanes-image.h"

/* A new image with the job's name, not yet made, for the lane @lane_name of the image @base. */
LanesImage *lanes_image_new_for_lane (LanesImageJob *job,
                                      const char *lane_name,
                                      const LanesImage *base,
                                      GError **error);

/* Makes @image from the OCI image @base and a tar archive of the home folder, which is all that
 * lasts of what a lane's user can write. */
LANES_SUSPENDS gboolean lanes_image_save_home (LanesImageJob *job,
                                               LanesImage *image,
                                               const LanesImage *base,
                                               GInputStream *archive,
                                               guint64 size,
                                               GError **error);

/* Makes @image from the qcow2 disk of a frozen VM, and its UEFI variables if @nvram is not NULL. */
LANES_SUSPENDS gboolean lanes_image_save_disk (LanesImageJob *job,
                                               LanesImage *image,
                                               const char *disk,
                                               const char *nvram,
                                               GError **error);
