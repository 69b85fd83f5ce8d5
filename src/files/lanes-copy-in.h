/* Copying a file or a folder into a lane: first what would go, then the copy. Links are copied, and
 * never followed. It borrows its transfer and its cancellable. */
#pragma once

#include "lanes-transfer.h"

typedef struct
{
  char *path;
  const char *reason;
} LanesLeftOut;

typedef struct
{
  guint n_files;
  guint64 bytes;
  gsize sent;       /* of those bytes; atomic */
  GArray *left_out; /* LanesLeftOut */
  char *lane_root;  /* once sent */

  /*< private >*/
  const LanesTransfer *transfer;
  GCancellable *cancellable;
  gboolean include_secrets;
  char *host_root;
  GPtrArray *copies;
  GPtrArray *entries;
} LanesCopyIn;

LANES_SUSPENDS LanesCopyIn *lanes_copy_in_gather (const LanesTransfer *transfer,
                                                  gboolean include_secrets,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* An empty lane path is the source's name in the lane's home. */
LANES_SUSPENDS gboolean lanes_copy_in_send (LanesCopyIn *self, gboolean overwrite, GError **error);

void lanes_copy_in_free (LanesCopyIn *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesCopyIn, lanes_copy_in_free)
