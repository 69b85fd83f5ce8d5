/* One line of a review: what copying a path out of a lane would do to the host. Pure. */
#pragma once

#include "lanes-entry.h"

typedef enum
{
  LANES_FILE_ADDED,
  LANES_FILE_MODIFIED,
  LANES_FILE_DELETED,
  LANES_FILE_SKIPPED, /* cannot be copied out */
} LanesFileChangeKind;

typedef struct
{
  LanesFileChangeKind kind;
  LanesEntry *lane;
  LanesEntry *host;
  char *host_path;
  gboolean conflict;   /* the host's version is not the one that was copied in */
  const char *runs;    /* how it may get to run on the host, or NULL */
  const char *skipped; /* why */
  char *patch;         /* or NULL */
} LanesFileChange;

/* Compares a path in the lane, on the host and as it was copied in. @base is NULL if the folders
 * are not a copy's, and absent if only this path was not. NULL if there is nothing to do. */
LanesFileChange *lanes_file_change_new (const char *host_path,
                                        const LanesEntry *lane,
                                        const LanesEntry *host,
                                        const LanesEntry *base);
void lanes_file_change_free (LanesFileChange *self);

/* Stands for exactly this change: these bytes, over those bytes, at that path. */
char *lanes_file_change_dup_token (const LanesFileChange *self);
