#include "config.h"

/* MCP's Streamable HTTP transport. A client that shakes hands gets a session of its own. */
#include "lanes-routes.h"

#include "lanes-token.h"

#define SESSION_HEADER "Mcp-Session-Id"
#define VERSION_HEADER "MCP-Protocol-Version"
#define SESSION_ID_BYTES 16
#define MAX_SESSIONS 64

/* The reply becomes a stream of events with the first notification. */
typedef struct
{
  LanesMcpOutlet outlet;
  LanesExchange *exchange;
  gboolean streaming;
} Reply;

static void
send_notification (LanesMcpOutlet *outlet, JsonObject *notification)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), notification);
  Reply *reply = (Reply *) outlet;

  if (!reply->streaming)
    lanes_exchange_begin_events (reply->exchange);
  reply->streaming = TRUE;
  lanes_exchange_send_event (reply->exchange, node);
}

static void
refuse (LanesExchange *exchange,
        SoupStatus status,
        JsonObject *request,
        LanesMcpCode code,
        const char *message)
{
  g_autoptr (JsonNode) error = lanes_mcp_new_error (request, code, message);

  lanes_exchange_reply (exchange, status, error);
}

static SoupStatus
status_of (JsonNode *answer, gboolean stateless)
{
  JsonObject *object =
      answer != NULL && JSON_NODE_HOLDS_OBJECT (answer) ? json_node_get_object (answer) : NULL;
  gint64 code = lanes_json_get_int (lanes_json_get_object (object, "error"), "code", 0);

  if (answer == NULL)
    return SOUP_STATUS_ACCEPTED;
  if (stateless && code == LANES_MCP_UNKNOWN_METHOD)
    return SOUP_STATUS_NOT_FOUND;
  return code == LANES_MCP_BAD_REQUEST || (stateless && code != 0) ? SOUP_STATUS_BAD_REQUEST
                                                                   : SOUP_STATUS_OK;
}

/* Only in the stateless revision is hanging up a cancellation. */
static LANES_SUSPENDS void
serve (LanesExchange *exchange, LanesMcp *mcp, JsonNode *message, gboolean stateless)
{
  Reply reply = { { send_notification }, exchange };
  g_autoptr (LanesMcp) kept = g_object_ref (mcp);
  g_autoptr (JsonNode) answer = lanes_mcp_handle (
      kept, message, &reply.outlet, stateless ? lanes_exchange_get_presence (exchange) : NULL);

  if (!reply.streaming)
    {
      lanes_exchange_reply (exchange, status_of (answer, stateless), answer);
      return;
    }
  if (answer != NULL)
    lanes_exchange_send_event (exchange, answer);
  lanes_exchange_end_events (exchange);
}

static gboolean
header_is (LanesExchange *exchange, const char *name, const char *expected)
{
  const char *value = lanes_exchange_get_header (exchange, name);
  g_autofree char *encoded =
      expected != NULL ? g_base64_encode ((const guchar *) expected, strlen (expected)) : NULL;
  g_autofree char *wrapped = g_strconcat ("=?base64?", encoded, "?=", NULL);

  return value != NULL && expected != NULL &&
         (g_str_equal (value, expected) || g_str_equal (value, wrapped));
}

static LANES_SUSPENDS void
serve_stateless (LanesExchange *exchange,
                 LanesTokenHolder *holder,
                 JsonNode *message,
                 JsonObject *request)
{
  const char *version = lanes_mcp_get_stateless_version (request);
  const char *method = lanes_json_get_string (request, "method", "");
  const char *name =
      lanes_json_get_string (lanes_json_get_object (request, "params"), "name", NULL);
  g_autoptr (LanesMcp) mcp = lanes_mcp_new (holder->access);

  if (version == NULL && json_object_has_member (request, "id"))
    refuse (exchange, SOUP_STATUS_BAD_REQUEST, request, LANES_MCP_BAD_PARAMS,
            "_meta must hold the protocol version, or the header must name an older one.");
  else if (version != NULL &&
           (!header_is (exchange, VERSION_HEADER, version) ||
            !header_is (exchange, "Mcp-Method", method) ||
            (g_str_equal (method, "tools/call") && !header_is (exchange, "Mcp-Name", name))))
    refuse (exchange, SOUP_STATUS_BAD_REQUEST, request, LANES_MCP_HEADER_MISMATCH,
            "The MCP headers must repeat what the body says.");
  else
    serve (exchange, mcp, message, TRUE);
}

static void
end_session (LanesTokenHolder *holder, const char *id)
{
  lanes_mcp_close (g_hash_table_lookup (holder->mcp_sessions, id));
  g_queue_delete_link (&holder->mcp_session_ids,
                       g_queue_find_custom (&holder->mcp_session_ids, id, (GCompareFunc) strcmp));
  g_hash_table_remove (holder->mcp_sessions, id);
}

static LanesMcp *
begin_session (LanesExchange *exchange, LanesTokenHolder *holder)
{
  g_autoptr (LanesAccess) access = lanes_access_new_for_lane (holder->lane);
  LanesMcp *mcp = lanes_mcp_new (access);
  char *id = lanes_token_new (SESSION_ID_BYTES);

  if (holder->mcp_session_ids.length == MAX_SESSIONS)
    end_session (holder, g_queue_peek_head (&holder->mcp_session_ids));
  g_hash_table_insert (holder->mcp_sessions, id, mcp);
  g_queue_push_tail (&holder->mcp_session_ids, id);
  lanes_exchange_set_header (exchange, SESSION_HEADER, id);
  return mcp;
}

/* NULL after refusing the exchange. */
static LanesMcp *
find_session (LanesExchange *exchange, LanesTokenHolder *holder, JsonObject *request)
{
  const char *id = lanes_exchange_get_header (exchange, SESSION_HEADER);
  LanesMcp *mcp = id != NULL ? g_hash_table_lookup (holder->mcp_sessions, id) : NULL;

  if (mcp == NULL)
    refuse (exchange, id == NULL ? SOUP_STATUS_BAD_REQUEST : SOUP_STATUS_NOT_FOUND, request,
            LANES_MCP_BAD_REQUEST,
            "No such session. Send initialize, then its " SESSION_HEADER " with each request.");
  return mcp;
}

static LANES_SUSPENDS void
post (LanesExchange *exchange, LanesTokenHolder *holder, JsonNode *message)
{
  JsonObject *request = JSON_NODE_HOLDS_OBJECT (message) ? json_node_get_object (message) : NULL;
  const char *version = lanes_exchange_get_header (exchange, VERSION_HEADER);
  gboolean older = version == NULL || lanes_mcp_is_handshake_version (version);
  gboolean greets = g_str_equal (lanes_json_get_string (request, "method", ""), "initialize");
  LanesMcp *mcp;

  if (lanes_mcp_get_stateless_version (request) != NULL || (!older && !greets && request != NULL))
    serve_stateless (exchange, holder, message, request);
  else if (greets)
    serve (exchange, begin_session (exchange, holder), message, FALSE);

  else if ((mcp = find_session (exchange, holder, request)) != NULL)
    serve (exchange, mcp, message, FALSE);
}

void
lanes_route_mcp (LanesExchange *exchange, LanesTokenHolder *holder)
{
  const char *type = lanes_exchange_get_header (exchange, "Content-Type");
  g_autoptr (JsonNode) message = NULL;
  g_autoptr (GError) error = NULL;

  if (type == NULL ||
      g_ascii_strncasecmp (type, "application/json", strlen ("application/json")) != 0)
    refuse (exchange, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE, NULL, LANES_MCP_BAD_REQUEST,
            "Content-Type must be application/json.");
  else if ((message = lanes_exchange_read_json (exchange, &error)) == NULL)
    refuse (exchange, SOUP_STATUS_BAD_REQUEST, NULL, LANES_MCP_PARSE_ERROR, error->message);
  else
    post (exchange, holder, message);
}

void
lanes_route_end_mcp (LanesExchange *exchange, LanesTokenHolder *holder)
{
  if (find_session (exchange, holder, NULL) == NULL)
    return;
  end_session (holder, lanes_exchange_get_header (exchange, SESSION_HEADER));
  lanes_exchange_reply (exchange, SOUP_STATUS_OK, NULL);
}
