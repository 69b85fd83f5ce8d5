/* One lane's gate: its policy, what the person has granted it, and its open questions.
 *
 * Every verdict is in the history before it takes effect. The signal "changed" () follows a change
 * in the number of open questions or in the policy, and "ports-changed" () a change in the host's
 * ports or the environment, which the lane must then be given again.
 */
#pragma once

#include "lanes-approval.h"
#include "lanes-grants.h"
#include "lanes-options.h"

#define LANES_TYPE_GATE (lanes_gate_get_type ())
G_DECLARE_FINAL_TYPE (LanesGate, lanes_gate, LANES, GATE, GObject)

/* Reads the policy, destinations, maps and authorities that @options name. */
LANES_SUSPENDS LanesGate *lanes_gate_new (const LanesOptions *options,
                                          LanesApprovals *approvals,
                                          LanesJournal *journal,
                                          GError **error);

/* Withdraws every question and refuses everything from now on. */
void lanes_gate_close (LanesGate *self);

const char *lanes_gate_get_policy_name (LanesGate *self);

/* The ports of the host's localhost that the policy lists, as guint16. */
GArray *lanes_gate_dup_host_ports (LanesGate *self);

/* While the lane is paused no byte passes. While a person has it, history keeps destinations only.
 */
void lanes_gate_set_control (LanesGate *self, LanesControl control);

/* Asks the person. An answer other than yes is LANES_ERROR_DENIED, or LANES_ERROR_TIMED_OUT for
 * none, in words for the agent. Cancelling withdraws the question. @note gets the person's words.
 */
LANES_SUSPENDS gboolean lanes_gate_ask (LanesGate *self,
                                        const LanesCard *card,
                                        char **note,
                                        GCancellable *cancellable,
                                        GError **error);

/* Decides on a shell command, and asks if the policy says so. */
LANES_SUSPENDS gboolean lanes_gate_check_command (LanesGate *self,
                                                  const char *command,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* The same for reading the file at @path, or writing @content to it, which a command could do too.
 * What is written may be run later, so it is read as a command. */
LANES_SUSPENDS gboolean lanes_gate_check_file (LanesGate *self,
                                               const char *path,
                                               const char *content,
                                               GCancellable *cancellable,
                                               GError **error);

/* @url in the one form that the gate reads, for the browser to load. http and https only. */
char *lanes_gate_normalize_url (const char *url, GError **error);

/* How many of this lane's requests are held for the person. */
guint lanes_gate_count_held (LanesGate *self);

/* What was refused since the last call, in sentences for the agent; never NULL. @denied tells
 * whether that includes a navigation or a program's request, and not only a page's own fetches. */
GStrv lanes_gate_take_refusals (LanesGate *self, gboolean *denied);

/* NAME=PLACEHOLDER for each of the lane's secrets. */
GStrv lanes_gate_dup_environment (LanesGate *self);

/* Gives the lane a placeholder that becomes @value in @header (NULL: Authorization) of requests to
 * @host, which may have a port. All requests to @host pass from now on: this is for the provider
 * of an agent that runs inside the lane. */
gboolean lanes_gate_add_secret (LanesGate *self,
                                const char *name,
                                const char *value,
                                const char *host,
                                const char *header,
                                GError **error);

/* The lane now holds something that a read could leak. */
void lanes_gate_mark_private (LanesGate *self);

/* For a fork: what its lane was blocked from, has downloaded, and holds that a read could leak. */
void lanes_gate_inherit_limits (LanesGate *self, LanesGate *parent);

/* And the sites that the person has allowed that lane; never an action that they allowed it. */
void lanes_gate_inherit_sites (LanesGate *self, LanesGate *parent);

/* Shares what the person allows "for this run" with the other gates that were given @grants. */
void lanes_gate_join_run (LanesGate *self, LanesGrants *grants);

/* While nobody is there to ask, every question is a denial. */
void lanes_gate_set_unattended (LanesGate *self, gboolean unattended);

/* For a guest that does not trust the authority: TLS is tunnelled, and judged by its destination.
 */
void lanes_gate_set_destinations_only (LanesGate *self, gboolean destinations_only);
gboolean lanes_gate_get_destinations_only (LanesGate *self);

/* The person's changes to a running lane. Each also settles the questions that it answers, and
 * blocking cuts open connections. */
LANES_SUSPENDS gboolean lanes_gate_allow (LanesGate *self, const char *site, GError **error);
gboolean lanes_gate_block (LanesGate *self, const char *site, GError **error);

typedef struct
{
  char *site;
  guint reached; /* requests */
  guint blocked;
  gboolean last_blocked;
} LanesSiteUse;

/* A LanesSiteUse for each site that the lane has tried, in order. The gate owns them. */
GPtrArray *lanes_gate_get_site_uses (LanesGate *self);

/* The control that a click or a key would activate, in the lane's own words. */
typedef struct
{
  const char *role;
  const char *label;
  int bounds[4];        /* x, y, width and height on the screen */
  const char *page_url; /* may be NULL */

  /* The request that a plain form will send; otherwise NULL. */
  const char *form_method;
  const char *form_url;
  const char *form_body; /* URL-encoded, exactly as it will be sent */
} LanesTarget;

/* Decides on activating @target, and asks if the policy says so. If it sets @asked, time has
 * passed: find the target again, and confirm it just before acting. */
LANES_SUSPENDS gboolean lanes_gate_check_target (LanesGate *self,
                                                 const LanesTarget *target,
                                                 gboolean *asked,
                                                 GCancellable *cancellable,
                                                 GError **error);

/* Uses up the approval. FALSE if @target, which may be NULL, is not the one that was approved, and
 * must be checked again. Otherwise the request that the card showed may pass, once and soon. */
gboolean lanes_gate_confirm_target (LanesGate *self, const LanesTarget *target);
