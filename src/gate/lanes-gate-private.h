/* The state of a gate, shared by the files that make it up. */
#pragma once

#include "lanes-condition.h"
#include "lanes-decision.h"
#include "lanes-downloads.h"
#include "lanes-gate-traffic.h"

/* What allowing one navigation once opens: the site, to its own pages, until the browser leaves. */
typedef struct
{
  char *site;
  char *redirect; /* where the site last sent the browser */
  gint64 ends;
} LanesVisit;

/* An approved click: first the control, then the one request that its card showed. */
typedef struct
{
  char *target;
  char *request;
  gint64 ends; /* 0 until the control is confirmed */
} LanesPass;

struct _LanesGate
{
  GObject parent_instance;

  LanesPolicy *policy;
  LanesSecrets *secrets;
  GPtrArray *keyring_secrets; /* the names of those that came from the keyring */
  gint64 opened;              /* the time from which their lifetimes count */
  JsonArray *site_changes;    /* each edit of the policy's sites, in order */
  GString *trusted_pem;
  LanesApprovals *approvals;
  LanesJournal *journal;
  guint ask_timeout;

  GCancellable *closed;
  LanesControl control;
  gboolean awaits_hand_back;
  gboolean has_personal_tabs;
  gboolean unattended;
  gboolean destinations_only;
  gboolean holds_private;
  LanesCondition moved; /* any of this state has changed */

  LanesGrants *lane_grants;
  LanesGrants *run_grants;
  LanesVisit visit;
  LanesPass pass;
  LanesDownloads *downloads;

  guint n_questions;
  GQueue held; /* requests that wait for the person; only the first has a card */

  GPtrArray *site_uses;
  GPtrArray *refusals;       /* sentences */
  GPtrArray *refused_parts;  /* sites from which pages could not fetch */
  GHashTable *browser_sites; /* where the browser's own calls were refused */
};

/* lanes-gate.c */
LanesGate *lanes_gate_new_without_policy (const LanesOptions *options,
                                          LanesApprovals *approvals,
                                          LanesJournal *journal);
void lanes_gate_emit_changed (LanesGate *self);

/* What must follow an edit of the sites of a running lane. */
void lanes_gate_apply_site_change (LanesGate *self, const LanesSite *site);

typedef enum
{
  LANES_EDIT_ALLOW,
  LANES_EDIT_BLOCK,
  LANES_EDIT_UNBLOCK,
} LanesEdit;

/* lanes-gate-store.c: the one way in which a policy's sites change, so that it is stored. */
void lanes_gate_edit_sites (LanesGate *self, LanesEdit edit, const LanesSite *site);

/* lanes-gate-questions.c */
LanesApproval *lanes_gate_new_approval (LanesGate *self, const LanesCard *card);

/* Records, shows and awaits @approval. If the person allows it for longer, grants @key. Of a
 * @personal one, only the host is recorded. */
LANES_SUSPENDS gboolean lanes_gate_put (LanesGate *self,
                                        LanesApproval *approval,
                                        const char *key,
                                        gboolean personal,
                                        GCancellable *cancellable,
                                        GError **error);
gboolean lanes_gate_has_granted (LanesGate *self, const char *key);
LanesScope lanes_gate_get_widest_scope (LanesGate *self);

/* What an action of @action_class at @site will do, as a sentence. */
char *lanes_gate_summarize (LanesClass action_class, const char *site);

/* lanes-gate-requests.c */
LanesDecision lanes_gate_decide (LanesGate *self, const LanesRequest *request);

/* Whether a grant of @key opens a site, and allows no action there. */
gboolean lanes_gate_key_is_site (const char *key);

/* Takes back the card of a request that no longer needs one. */
void lanes_gate_reconsider (LanesGate *self);

/* lanes-gate-record.c */
LANES_SUSPENDS gboolean lanes_gate_record_allowed (LanesGate *self,
                                                   const LanesRequest *request,
                                                   const char *reason,
                                                   GError **error);

/* Records the refusal, keeps it for the agent and the person, and sets @error to it. */
gboolean lanes_gate_refuse (LanesGate *self,
                            const LanesRequest *request,
                            LanesCause cause,
                            const char *reason,
                            GError **error);
void lanes_site_use_free (LanesSiteUse *self);
