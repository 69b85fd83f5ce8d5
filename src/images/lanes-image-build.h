/* Building an image: from what a person asks for, to a name in the catalogue. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-image-job.h"
#include "lanes-image.h"

typedef struct
{
  const char *recipe;          /* a built-in recipe, the absolute path of a file, or NULL */
  const char *from;            /* an image to build on, in place of the recipe's own; or NULL */
  const char *const *packages; /* these two add to the recipe, and are never NULL */
  const char *const *setup;
  LanesTier tier;
  gboolean if_needed; /* keep an image that was built from just the same things */
} LanesBuildOrder;

/* Builds the image that has the job's name, and returns what lanes of the tier will get for it.
 *
 * For a VM tier, an image that exists is not built again unless the order says more than its name.
 * A missing image that a recipe builds on is built first, if it has a built-in recipe. */
LANES_SUSPENDS LanesImage *
lanes_image_build (LanesImageJob *job, const LanesBuildOrder *order, GError **error);

/* The OCI image @name, if it is fit to build on. It is built first if it is missing and has a
 * built-in recipe. */
LANES_SUSPENDS LanesImage *
lanes_image_obtain_base (LanesImageJob *job, const char *name, GError **error);
