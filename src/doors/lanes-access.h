/* What one agent's client can reach: a given lane, a lane of its own, or a small fleet of its own.
 *
 * The owner fixes the options and the number of a client's lanes. Nothing here can change them.
 */
#pragma once

#include "lanes-fleet.h"
#include "lanes-runs.h"
#include "lanes-session.h"

#define LANES_TYPE_ACCESS (lanes_access_get_type ())
G_DECLARE_FINAL_TYPE (LanesAccess, lanes_access, LANES, ACCESS, GObject)

LanesAccess *lanes_access_new_for_lane (LanesLane *lane);

/* With @max_lanes 0, the client gets one lane at its first call. Otherwise it has the fleet tools.
 * Options under which no lane could run are refused now. */
LANES_SUSPENDS LanesAccess *lanes_access_new_for_client (LanesFleet *fleet,
                                                         const LanesOptions *options,
                                                         guint max_lanes,
                                                         GError **error);

/* Who does the tasks that a client with the fleet tools starts. */
typedef struct
{
  LanesRuns *runs;
  char *agent;
  char *base_url; /* may be NULL */
  char *folder;
  GStrv environment;
} LanesWorkers;

/* Copies @workers. */
void lanes_access_set_workers (LanesAccess *self, const LanesWorkers *workers);

/* What the person sees as the agent of the lanes that it makes. */
void lanes_access_set_client_name (LanesAccess *self, const char *name);

/* The tools, as MCP lists them. */
JsonArray *lanes_access_describe_tools (LanesAccess *self);
gboolean lanes_access_has_tool (LanesAccess *self, const char *tool, GError **error);

/* As lanes_session_call_within(), with the usual patience. */
LANES_SUSPENDS LanesResult *lanes_access_call (LanesAccess *self,
                                               const char *tool,
                                               JsonObject *arguments,
                                               GCancellable *cancellable);

/* What a call with @arguments is waiting for. */
const char *lanes_access_describe_wait (LanesAccess *self, JsonObject *arguments);

/* The client has gone: its calls are cancelled, and the lanes that it made go ten minutes later. */
void lanes_access_close (LanesAccess *self);

/* The same for the clients that went with an earlier daemon, whose lanes @fleet has adopted. */
void lanes_access_close_adopted (LanesFleet *fleet);
