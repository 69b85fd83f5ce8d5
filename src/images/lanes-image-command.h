/* One long command of an image job: its progress, its ending, and the words for its failure. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-image-job.h"

typedef enum
{
  LANES_END_BY_SIGNAL,
  LANES_END_BY_LIFELINE, /* it ends, with all that it started, when its standard input closes */
} LanesCommandEnding;

/* Runs @argv in @folder, which also takes its temporary files, with the environment of podman. */
LANES_SUSPENDS gboolean lanes_image_command_run (LanesImageJob *job,
                                                 const char *folder,
                                                 const char *const *argv,
                                                 LanesCommandEnding ending,
                                                 GError **error);

gboolean lanes_says_disk_is_full (const char *text);
gboolean lanes_fail_disk_is_full (GError **error);
