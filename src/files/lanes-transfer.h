/* The two ends of a copy. It borrows all that it points to. */
#pragma once

#include "lanes-link.h"

typedef struct
{
  LanesLink *link;
  const char *record;    /* the file of the lane's copies; see lanes-copies.h */
  const char *lane_path; /* from the lane's home */
  const char *host_path; /* absolute */
  const char *const *exclude;
} LanesTransfer;
