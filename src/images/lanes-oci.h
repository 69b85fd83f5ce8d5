/* The steps that make an OCI image in a workshop, and look into one. */
#pragma once

#include "lanes-recipe.h"
#include "lanes-workshop.h"

/* Each gives the workshop's reference to a new image. */
LANES_SUSPENDS gboolean lanes_oci_fetch_debian (LanesWorkshop *workshop,
                                                const char *release,
                                                GError **error);
LANES_SUSPENDS gboolean lanes_oci_pull (LanesWorkshop *workshop,
                                        const char *source,
                                        GError **error);

/* Leaves the workshop's container as an image @reference with @recipe applied. */
LANES_SUSPENDS gboolean lanes_oci_apply (LanesWorkshop *workshop,
                                         const char *reference,
                                         const LanesRecipe *recipe,
                                         GError **error);

/* Makes the workshop's container from @reference without starting it. */
LANES_SUSPENDS gboolean lanes_oci_create (LanesWorkshop *workshop,
                                          const char *reference,
                                          GError **error);

/* Gives the workshop's reference to what its container holds. */
LANES_SUSPENDS gboolean lanes_oci_commit (LanesWorkshop *workshop,

                                          GError **error);

/* Copies the file /tmp/@name of the workshop's container to the scratch folder. */
LANES_SUSPENDS gboolean lanes_oci_take_file (LanesWorkshop *workshop,
                                             const char *name,
                                             GError **error);

/* Runs a script on the host that can run podman, as podman.sh, to mount a container. */
LANES_SUSPENDS gboolean lanes_oci_run_on_files (LanesWorkshop *workshop,
                                                const char *const *arguments,
                                                GError **error);

/* What podman knows of the image @reference. */
LANES_SUSPENDS JsonObject *
lanes_oci_inspect (LanesWorkshop *workshop, const char *reference, GError **error);

/* Fills in what can be learnt from the workshop's image, and publishes @image. */
LANES_SUSPENDS gboolean lanes_oci_publish (LanesWorkshop *workshop,
                                           LanesImage *image,
                                           GError **error);
