/* One question to the person, bound to one exact action, and the queue of open questions.
 *
 * An approval ends once. Anything but a person's yes is a no. Its signal "changed" () follows
 * every change to its card or its state.
 */
#pragma once

#include "lanes-history.h"
#include "lanes-model.h"

typedef enum
{
  LANES_ANSWER_PENDING,
  LANES_ANSWER_ALLOWED, /* for a request for help: answered, or taken over and handed back */
  LANES_ANSWER_DENIED,
  LANES_ANSWER_EXPIRED,
  LANES_ANSWER_WITHDRAWN, /* whoever asked has given up */
} LanesAnswer;

/* What the person is shown. All but the class and the summary may be left out. */
typedef struct
{
  LanesClass action_class;
  const char *summary; /* what will happen, in one sentence of ours */
  const char *url;
  const char *host;
  const char *domain;    /* the registrable part of the host */
  const char *detail;    /* the exact request or command */
  const char *untrusted; /* words of the page or the model */
  const char *rule;      /* what asked */
  LanesScope widest_scope;
  int target[4]; /* x, y, width and height on the screen */
} LanesCard;

#define LANES_TYPE_APPROVAL (lanes_approval_get_type ())
G_DECLARE_FINAL_TYPE (LanesApproval, lanes_approval, LANES, APPROVAL, GObject)

/* Letters and digits, short enough to type. */
const char *lanes_approval_get_id (LanesApproval *self);
const char *lanes_approval_get_lane_name (LanesApproval *self);
const LanesCard *lanes_approval_get_card (LanesApproval *self);

/* Rises whenever the card changes. */
guint lanes_approval_get_revision (LanesApproval *self);

/* Microseconds since the epoch. */
gint64 lanes_approval_get_created (LanesApproval *self);
gint64 lanes_approval_get_expires (LanesApproval *self);

LanesAnswer lanes_approval_get_answer (LanesApproval *self);

/* The person's words, or NULL. */
const char *lanes_approval_get_note (LanesApproval *self);

/* Fails if the approval has ended, or its card is no longer the @revision that the person saw. */
gboolean lanes_approval_allow (LanesApproval *self,
                               guint revision,
                               LanesScope scope,
                               const char *note,
                               GError **error);
gboolean lanes_approval_deny (LanesApproval *self, const char *note, GError **error);

/* A GListModel of the pending approvals of all lanes, oldest first. */
#define LANES_TYPE_APPROVALS (lanes_approvals_get_type ())
G_DECLARE_FINAL_TYPE (LanesApprovals, lanes_approvals, LANES, APPROVALS, GObject)

LanesApprovals *lanes_approvals_new (void);

/* Lets those expire whose time passed while the host slept. */
void lanes_approvals_end_overdue (LanesApprovals *self);
