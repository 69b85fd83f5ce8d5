/* A gate as JSON, so that the next daemon judges a lane as this one did.
 *
 * What is stored is the policy as it was read, whatever has become of its files, and all that has
 * changed it since. No secret's value, open question or approval for one action is ever stored.
 */
#pragma once

#include "lanes-gate.h"

/* What never changes, and may be large. */
JsonObject *lanes_gate_store_policy (LanesGate *self);

/* What does. */
JsonObject *lanes_gate_store_state (LanesGate *self);

/* The gate has no secrets yet. */
LanesGate *lanes_gate_restore (const LanesOptions *options,
                               JsonObject *policy,
                               JsonObject *state,
                               LanesApprovals *approvals,
                               LanesJournal *journal,
                               GError **error);

/* Gives a restored gate the secrets that it lacks: from the keyring those that came from there, and
 * the others from @environment, which may be NULL. Returns the names of those it still lacks. */
LANES_SUSPENDS GStrv lanes_gate_recover_secrets (LanesGate *self, GStrv environment);

/* Whether it holds a secret from an environment, which only this daemon knows. */
gboolean lanes_gate_holds_passing_secret (LanesGate *self);

/* Whether the two were given the same policy documents and authorities. */
gboolean lanes_gate_began_alike (LanesGate *self, LanesGate *other);

/* Takes on the private mark of @other, and the sites that the person has allowed or blocked there.
 */
void lanes_gate_follow (LanesGate *self, LanesGate *other);
