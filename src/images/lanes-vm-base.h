/* Disks made from an OCI image: a file system of its files, and a base that firmware can boot.
 *
 * Neither holds the kit. Their initrd finds that on a disk of its own, so they outlast upgrades.
 */
#pragma once

#include "lanes-recipe.h"
#include "lanes-workshop.h"

/* Writes the files of the workshop's container, and the environment of @source, as a file system
 * that starts at @offset in the workshop's LANES_DISK_FILE. */
LANES_SUSPENDS gboolean lanes_vm_base_write_root (LanesWorkshop *workshop,
                                                  const LanesImage *source,
                                                  guint64 offset,
                                                  GError **error);

/* What a full VM needs besides @source. */
LanesRecipe *lanes_vm_base_new_recipe (const LanesImage *source, GError **error);

/* Makes @image from @source and @recipe, and publishes it. The kernel and the boot loader are
 * fetched in a container of @tools, a Debian image. */
LANES_SUSPENDS gboolean lanes_vm_base_make (LanesImageJob *job,
                                            const LanesImage *source,
                                            const LanesImage *tools,
                                            const LanesRecipe *recipe,
                                            LanesImage *image,
                                            GError **error);
