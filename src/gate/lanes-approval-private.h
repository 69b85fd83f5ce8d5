/* The asking side of an approval. Only a gate makes, changes or withdraws one. */
#pragma once

#include "lanes-approval.h"

/* Copies @card, cut to size and made safe to show. It expires after @timeout seconds. */
LanesApproval *lanes_approval_new (const char *lane_name, const LanesCard *card, guint timeout);

/* Adds a sentence to the summary, which makes a new revision. */
void lanes_approval_amend (LanesApproval *self, const char *sentence);

LanesScope lanes_approval_get_scope (LanesApproval *self);

/* Lists @approval until it has ended. Cancelling withdraws it. */
LANES_SUSPENDS void
lanes_approvals_present (LanesApprovals *self, LanesApproval *approval, GCancellable *cancellable);
