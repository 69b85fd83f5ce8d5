/* An MCP server for one client, without a transport. It speaks the revisions that begin with a
 * handshake and the stateless one, and tells them apart by each request. */
#pragma once

#include "lanes-access.h"
#include "lanes-rate.h"

/* What one client can make the daemon hold. */
#define LANES_MCP_MAX_MESSAGE ((gsize) 4 * 1024 * 1024)
#define LANES_MCP_MAX_VALUES 50000
#define LANES_MCP_MAX_UNDER_WAY 64
#define LANES_MCP_RATE ((LanesRate){ .burst = 2000, .per_second = 500 })

typedef enum
{
  LANES_MCP_PARSE_ERROR = -32700,
  LANES_MCP_BAD_REQUEST = -32600,
  LANES_MCP_UNKNOWN_METHOD = -32601,
  LANES_MCP_BAD_PARAMS = -32602,
  LANES_MCP_HEADER_MISMATCH = -32020,
  LANES_MCP_UNSUPPORTED_VERSION = -32022,
} LanesMcpCode;

/* Where the notifications about one request go. */
typedef struct _LanesMcpOutlet LanesMcpOutlet;

struct _LanesMcpOutlet
{
  void (*send) (LanesMcpOutlet *self, JsonObject *notification);
};

#define LANES_TYPE_MCP (lanes_mcp_get_type ())
G_DECLARE_FINAL_TYPE (LanesMcp, lanes_mcp, LANES, MCP, GObject)

LanesMcp *lanes_mcp_new (LanesAccess *access);

/* Cancels every call, and closes the access. */
void lanes_mcp_close (LanesMcp *self);

/* The reply to a message or a batch. NULL for a notification, and for a cancelled request. */
LANES_SUSPENDS JsonNode *lanes_mcp_handle (LanesMcp *self,
                                           JsonNode *message,
                                           LanesMcpOutlet *outlet,
                                           GCancellable *cancellable);

/* @request, which may be NULL, gives the id. */
JsonNode *lanes_mcp_new_error (JsonObject *request, LanesMcpCode code, const char *message);

/* The revision that a stateless request names, or NULL for any other message. */
const char *lanes_mcp_get_stateless_version (JsonObject *request);
gboolean lanes_mcp_is_handshake_version (const char *version);
