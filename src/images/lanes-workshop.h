/* Where one image is made or converted: its locked folder, a scratch folder, and the commands.
 *
 * Commands run in the scratch folder and report to the job. They end when the job is cancelled or
 * this process dies. Closing the workshop leaves nothing of an image that was not published.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-image-job.h"
#include "lanes-image.h"
#include "lanes-json.h"

typedef struct
{
  LanesImageJob *job;
  GCancellable *cancellable;
  char *id;
  char *reference; /* podman's name for the image */
  char *container; /* and for the one container that may exist at a time */
  char *scratch;

  /*< private >*/
  int name_lock;
  int folder_lock;
} LanesWorkshop;

/* For a new image. Fails if another job is making one of the same name. */
LANES_SUSPENDS LanesWorkshop *
lanes_workshop_open (LanesImageJob *job, const LanesImage *image, GError **error);

/* For adding to an image's folder. Waits for anyone else who does. */
LANES_SUSPENDS LanesWorkshop *
lanes_workshop_reopen (LanesImageJob *job, const LanesImage *image, GError **error);

LANES_SUSPENDS void lanes_workshop_close (LanesWorkshop *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesWorkshop, lanes_workshop_close)

/* Must come before any use of podman. */
LANES_SUSPENDS gboolean lanes_workshop_use_podman (LanesWorkshop *self, GError **error);

char *lanes_workshop_path (LanesWorkshop *self, const char *name);

/* Writes a file in the scratch folder, with any folders above it. @size may be -1. */
LANES_SUSPENDS gboolean lanes_workshop_write (LanesWorkshop *self,
                                              const char *name,
                                              const char *contents,
                                              gssize size,
                                              GError **error);

/* Moves a file from the scratch folder to the image's own, read-only. */
LANES_SUSPENDS gboolean lanes_workshop_keep (LanesWorkshop *self, const char *name, GError **error);

/* The last step. A job that has been cancelled publishes nothing. */
gboolean lanes_workshop_publish (LanesWorkshop *self, LanesImage *image, GError **error);

/* The same for a disk image, whose LANES_DISK_FILE is still in the scratch folder. */
LANES_SUSPENDS gboolean lanes_workshop_publish_disk (LanesWorkshop *self,
                                                     LanesImage *image,
                                                     GError **error);

LANES_SUSPENDS gboolean lanes_workshop_run (LanesWorkshop *self,
                                            const char *const *argv,
                                            GError **error);
LANES_SUSPENDS gboolean lanes_workshop_run_podman (LanesWorkshop *self,
                                                   const char *const *arguments,
                                                   GError **error);

/* Each runs one of our scripts, whose name comes first in @arguments, as root: on the host, where
 * for an ordinary user that is the root of podman's user namespace; or in a new container of
 * @reference, with the host's network and the scratch folder, read-only, at /mnt. The container
 * stays, and keeps @environment, which may be NULL. */
LANES_SUSPENDS gboolean lanes_workshop_run_script (LanesWorkshop *self,
                                                   const char *const *arguments,
                                                   GError **error);
LANES_SUSPENDS gboolean lanes_workshop_run_inside (LanesWorkshop *self,
                                                   const char *reference,
                                                   GPtrArray *environment,
                                                   const char *const *arguments,
                                                   GError **error);

/* Rewrites @error as one clear message if its cause is a full disk. Returns FALSE. */
gboolean lanes_workshop_explain (GError **error);
