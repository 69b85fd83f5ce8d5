/* What the history keeps of a tool call. */
#pragma once

#include "lanes-session-private.h"

/* Before the call acts. It must not act if this fails. */
LANES_SUSPENDS LanesEvent *
lanes_call_record_action (LanesCall *call, const char *summary, GError **error);

/* Once it has acted, in a turn that lasted. */
void lanes_call_record_frame (LanesCall *call, LanesEvent *action);

void lanes_call_record_failure (LanesCall *call);
