/* What the proxy asks of a gate. Every refusal is in words for the agent, who may read it. */
#pragma once

#include "lanes-gate.h"
#include "lanes-request.h"
#include "lanes-secrets.h"

/* From the lane: a takeover has ended in a pause, or the browser may have tabs that a person left.
 */
void lanes_gate_set_awaits_hand_back (LanesGate *self, gboolean awaits_hand_back);
void lanes_gate_set_has_personal_tabs (LanesGate *self, gboolean has_personal_tabs);

/* Marks @request if it may be a person's. Call it before any wait, which may outlast their turn. */
void lanes_gate_note_sender (LanesGate *self, LanesRequest *request);

/* Decides on @request, holds it while the person is asked, and records the verdict. @held tells
 * whether it had to wait. Cancelling withdraws it. */
LANES_SUSPENDS gboolean lanes_gate_check_request (LanesGate *self,
                                                  LanesRequest *request,
                                                  gboolean *held,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* Decides on an address that the host of an allowed request was found to have. */
gboolean lanes_gate_check_address (LanesGate *self,
                                   const LanesRequest *request,
                                   GInetAddress *address,
                                   GError **error);

/* Tells the gate how a request was answered, for the sake of downloads and redirects. */
void
lanes_gate_note_response (LanesGate *self, const LanesRequest *request, const LanesPairs *headers);

/* Returns once the lane is not paused. Fails if the gate is closed. */
LANES_SUSPENDS gboolean lanes_gate_wait_open (LanesGate *self,
                                              GCancellable *cancellable,
                                              GError **error);

/* Whether connections to @destination must be cut. */
gboolean lanes_gate_is_blocked (LanesGate *self, const LanesDestination *destination);

/* Whether the policy says to pass connections to @destination on unread. */
gboolean lanes_gate_is_tunnelled (LanesGate *self, const LanesDestination *destination);

const LanesDestination *lanes_gate_find_map (LanesGate *self, const char *host);
LanesSecrets *lanes_gate_get_secrets (LanesGate *self);

/* The authorities of --trust-ca, or "". */
const char *lanes_gate_get_trusted_pem (LanesGate *self);
