/* What copying a file or a folder out of a lane would change on the host, and the copy itself. */
#pragma once

#include "lanes-file-change.h"
#include "lanes-transfer.h"

typedef struct
{
  LanesLink *link;
  char *record;
  char *lane_root;
  char *host_root;
  GPtrArray *changes; /* LanesFileChange, in the order of their paths */
} LanesReview;

/* Changes nothing. The host's path of @transfer is the destination. */
LANES_SUSPENDS LanesReview *
lanes_review_new (const LanesTransfer *transfer, GCancellable *cancellable, GError **error);
void lanes_review_free (LanesReview *self);

/* Gives the changes of text files their patches, as far as the limits go. */
LANES_SUSPENDS gboolean lanes_review_add_patches (LanesReview *self,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* Keeps only the changes that have these tokens. It is an error if one is no longer there. */
gboolean lanes_review_choose (LanesReview *self, const char *const *tokens, GError **error);

/* Makes every change that is not skipped. Nothing is touched until all has arrived as reviewed. */
LANES_SUSPENDS gboolean lanes_review_apply (LanesReview *self,
                                            GCancellable *cancellable,
                                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesReview, lanes_review_free)
