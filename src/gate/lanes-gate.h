/* One lane's gate: its policy, what the person has granted it, and its open questions.
 *
 * Every verdict is in the history before it takes effect. The signal "changed" () follows a change
 * in the number of open questions or in the policy.
 */
#pragma once

#include "lanes-approval.h"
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

/* @url in the one form that the gate reads, for the browser to load. http and https only. */
char *lanes_gate_normalize_url (const char *url, GError **error);

/* How many of this lane's requests are held for the person. */
guint lanes_gate_count_held (LanesGate *self);

/* What was refused since the last call, in sentences for the agent; never NULL. @denied tells
 * whether that includes a navigation or a program's request, and not only a page's own fetches. */
GStrv lanes_gate_take_refusals (LanesGate *self, gboolean *denied);
