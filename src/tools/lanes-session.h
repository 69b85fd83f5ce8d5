/* One client's use of one lane: the picture that its coordinates refer to, and its pending calls.
 *
 * Every tool call, from every door and agent, goes through a session.
 */
#pragma once

#include "lanes-lane.h"
#include "lanes-result.h"

/* Under the 60 s after which many clients give a call up. */
#define LANES_PATIENCE_MS 50000

#define LANES_TYPE_SESSION (lanes_session_get_type ())
G_DECLARE_FINAL_TYPE (LanesSession, lanes_session, LANES, SESSION, GObject)

LanesSession *lanes_session_new (LanesLane *lane);
LanesLane *lanes_session_get_lane (LanesSession *self);

/* Calls @tool, however long that waits for a person. @arguments may be NULL. A failure is a
 * result too, so this never returns NULL. */
LANES_SUSPENDS LanesResult *lanes_session_call (LanesSession *self,
                                                const char *tool,
                                                JsonObject *arguments,
                                                GCancellable *cancellable);

/* The same, but after @patience_ms the call goes on by itself, and the result is pending, with an
 * id for the `wait` tool. */
LANES_SUSPENDS LanesResult *lanes_session_call_within (LanesSession *self,
                                                       const char *tool,
                                                       JsonObject *arguments,
                                                       gint64 patience_ms,
                                                       GCancellable *cancellable);

/* What a slow call is waiting for, in a sentence. */
const char *lanes_session_describe_wait (LanesSession *self);

/* Cancels the pending calls, for a client that has gone. */
void lanes_session_close (LanesSession *self);
