/* Images that were made elsewhere. Nothing in one is run while it is imported. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-image-job.h"
#include "lanes-image.h"

typedef struct
{
  const char *source; /* the absolute path of a file or an OCI layout, or a registry's image */
  const LanesProfile *profile; /* for a disk or an ISO; NULL chooses by what it holds */
  guint64 disk_size; /* of the blank disk that an ISO is installed on; 0 for the default */
} LanesImportOrder;

/* Makes the image that has the job's name. */
LANES_SUSPENDS LanesImage *
lanes_image_import (LanesImageJob *job, const LanesImportOrder *order, GError **error);
