/* MCP's stdio transport, one message a line, on the socket that `lanes mcp` joins to its stdio. */
#pragma once

#include "lanes-access.h"

/* Serves until the client has stopped writing and has every answer, or has hung up. */
void lanes_mcp_serve_socket (GSocketConnection *connection, LanesAccess *access);
