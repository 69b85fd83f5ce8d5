/* The handlers of the agent door's routes. Each replies to its exchange. */
#pragma once

#include "lanes-exchange.h"
#include "lanes-mcp.h"

/* What the door keeps for one lane's token. Reference counted with g_rc_box. */
typedef struct
{
  LanesLane *lane;
  LanesAccess *access;      /* for REST and stateless MCP, whose callers are one client */
  GHashTable *mcp_sessions; /* LanesMcp by session id */
  GQueue mcp_session_ids;   /* oldest first */
  gboolean wants_port;
  guint under_way;
  LanesRate rate;
} LanesTokenHolder;

LANES_SUSPENDS void lanes_route_mcp (LanesExchange *exchange, LanesTokenHolder *holder);
LANES_SUSPENDS void lanes_route_call_tool (LanesExchange *exchange, LanesTokenHolder *holder);
LANES_SUSPENDS void lanes_route_run_task (LanesExchange *exchange, LanesTokenHolder *holder);
void lanes_route_end_mcp (LanesExchange *exchange, LanesTokenHolder *holder);
void lanes_route_list_tools (LanesExchange *exchange, LanesTokenHolder *holder);
