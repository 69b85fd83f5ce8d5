#include "config.h"

#include "lanes-agent-door.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "lanes-cdp-door.h"
#include "lanes-error.h"
#include "lanes-library-leak.h"
#include "lanes-lobby.h"
#include "lanes-routes.h"

/* libsoup has no name for it. */
#define STATUS_TOO_MANY_REQUESTS ((SoupStatus) 429)

typedef struct
{
  const char *method;
  const char *pattern;
  void (*handle) (LanesExchange *exchange, LanesTokenHolder *holder);
} Route;

static const Route routes[] = {
  { "POST", "/mcp", lanes_route_mcp },
  { "DELETE", "/mcp", lanes_route_end_mcp },
  { "GET", "/v1/tools", lanes_route_list_tools },
  { "POST", "/v1/tools/*", lanes_route_call_tool },
  { "POST", "/v1/task", lanes_route_run_task },
};

struct _LanesAgentDoor
{
  GObject parent_instance;
  LanesFleet *fleet;
  SoupServer *socket_server;
  SoupServer *port_server;
  int port;
  GHashTable *holders; /* LanesTokenHolder by lane */
};

typedef struct
{
  const Route *route;
  LanesExchange *exchange;
  LanesTokenHolder *holder;
} Visit;

G_DEFINE_FINAL_TYPE (LanesAgentDoor, lanes_agent_door, G_TYPE_OBJECT)

static void
holder_clear (LanesTokenHolder *holder)
{
  g_queue_clear (&holder->mcp_session_ids);
  g_hash_table_unref (holder->mcp_sessions);
  g_object_unref (holder->access);
  g_object_unref (holder->lane);
}

static void
holder_release (LanesTokenHolder *holder)
{
  g_rc_box_release_full (holder, (GDestroyNotify) holder_clear);
}

static void
lanes_agent_door_finalize (GObject *object)
{
  LanesAgentDoor *self = LANES_AGENT_DOOR (object);

  g_clear_object (&self->socket_server);
  g_clear_object (&self->port_server);
  g_hash_table_unref (self->holders);
  g_object_unref (self->fleet);
  G_OBJECT_CLASS (lanes_agent_door_parent_class)->finalize (object);
}

static void
lanes_agent_door_class_init (LanesAgentDoorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_agent_door_finalize;
}

static void
lanes_agent_door_init (LanesAgentDoor *self)
{
  self->holders = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) holder_release);
}

static gboolean
wants_port (gpointer lane, gpointer holder, gpointer data)
{
  return ((LanesTokenHolder *) holder)->wants_port;
}

static void
on_lane_changed (LanesAgentDoor *self, LanesLane *lane)
{
  if (!lanes_lane_is_over (lane))
    return;

  g_signal_handlers_disconnect_by_data (lane, self);
  g_hash_table_remove (self->holders, lane);
  if (self->port_server != NULL && g_hash_table_find (self->holders, wants_port, NULL) == NULL)
    {
      soup_server_disconnect (self->port_server);
      g_clear_object (&self->port_server);
    }
}

static LanesTokenHolder *
get_holder (LanesAgentDoor *self, LanesLane *lane)
{
  LanesTokenHolder *holder = g_hash_table_lookup (self->holders, lane);

  if (holder == NULL)
    {
      holder = g_rc_box_new0 (LanesTokenHolder);
      holder->lane = g_object_ref (lane);
      holder->rate = LANES_MCP_RATE;
      holder->access = lanes_access_new_for_lane (lane);
      holder->mcp_sessions =
          g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
      g_hash_table_insert (self->holders, lane, holder);
      g_signal_connect_object (lane, "changed", G_CALLBACK (on_lane_changed), self,
                               G_CONNECT_SWAPPED);
    }
  return holder;
}

static const char *
get_header (SoupServerMessage *message, const char *name)
{
  return soup_message_headers_get_one (soup_server_message_get_request_headers (message), name);
}

/* A page in the host's browser shows itself by its Origin, or by the name that it rebound. */
static gboolean
comes_from_a_page (SoupServerMessage *message)
{
  static const char *const own_names[] = { "localhost", "127.0.0.1", "::1", NULL };
  const char *host = g_uri_get_host (soup_server_message_get_uri (message));
  const char *origin = get_header (message, "Origin");
  g_autofree char *own_origin = g_strconcat ("http://", get_header (message, "Host"), NULL);

  return host == NULL || !g_strv_contains (own_names, host) ||
         (origin != NULL && !g_str_equal (origin, own_origin));
}

/* DevTools clients are given one address and no headers, so theirs has the token in its query. */
static LanesLane *
find_by_address (LanesAgentDoor *self, GUri *uri)
{
  const char *query = g_uri_get_query (uri);

  if (!g_str_equal (g_uri_get_path (uri), LANES_CDP_PATH) || query == NULL ||
      !g_str_has_prefix (query, "token="))
    return NULL;
  return lanes_fleet_find_by_token (self->fleet, query + strlen ("token="));
}

/* The lane whose token @message has, or NULL after refusing it. */
static LanesLane *
admit (LanesAgentDoor *self, SoupServerMessage *message)
{
  static const char scheme[] = "Bearer ";
  const char *credentials = get_header (message, "Authorization");
  LanesLane *lane = NULL;

  if (comes_from_a_page (message))
    {
      lanes_message_refuse (message, SOUP_STATUS_FORBIDDEN,
                            _ ("Web pages may not use this server."));
      return NULL;
    }

  if (credentials != NULL && g_ascii_strncasecmp (credentials, scheme, strlen (scheme)) == 0)
    lane = lanes_fleet_find_by_token (self->fleet, credentials + strlen (scheme));
  else
    lane = find_by_address (self, soup_server_message_get_uri (message));
  if (lane == NULL)
    {
      soup_message_headers_replace (soup_server_message_get_response_headers (message),
                                    "WWW-Authenticate", "Bearer");
      lanes_message_refuse (message, SOUP_STATUS_UNAUTHORIZED,
                            _ ("Send “Authorization: Bearer” with the LANES_TOKEN that “lanes env” "
                               "prints for a running lane."));
    }
  return lane;
}

static void
refuse_as_too_large (SoupServerMessage *message)
{
  soup_message_body_set_accumulate (soup_server_message_get_request_body (message), FALSE);
  lanes_message_refuse (message, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
                        _ ("A request may be at most 4 MB."));
}

static void
on_chunk (SoupServerMessage *message)
{
  if (soup_server_message_get_status (message) == SOUP_STATUS_NONE &&
      (gsize) soup_server_message_get_request_body (message)->length > LANES_MCP_MAX_MESSAGE)
    refuse_as_too_large (message);
}

/* Runs before the body is read, so that a stranger cannot make the daemon hold one. */
static void
on_headers (SoupServer *server,
            SoupServerMessage *message,
            const char *path,
            GHashTable *query,
            gpointer self)
{
  if (admit (self, message) == NULL)
    {
      soup_message_body_set_accumulate (soup_server_message_get_request_body (message), FALSE);
      return;
    }

  lanes_lobby_admit (server, message);
  if ((gsize) soup_message_headers_get_content_length (
          soup_server_message_get_request_headers (message)) > LANES_MCP_MAX_MESSAGE)
    refuse_as_too_large (message);
  else
    g_signal_connect (message, "got-chunk", G_CALLBACK (on_chunk), NULL);
}

/* NULL after refusing @message. */
static const Route *
find_route (SoupServerMessage *message, const char *path)
{
  gboolean known = FALSE;

  for (const Route *route = routes; route < routes + G_N_ELEMENTS (routes); route++)
    {
      if (!g_pattern_match_simple (route->pattern, path))
        continue;
      if (g_str_equal (route->method, soup_server_message_get_method (message)))
        return route;
      soup_message_headers_append (soup_server_message_get_response_headers (message), "Allow",
                                   route->method);
      known = TRUE;
    }

  if (known)
    lanes_message_refuse (message, SOUP_STATUS_METHOD_NOT_ALLOWED,
                          _ ("This route does not take that method."));
  else
    lanes_message_refuse (message, SOUP_STATUS_NOT_FOUND,
                          _ ("There is no such route. Try /v1/tools or /mcp."));
  return NULL;
}

static LANES_SUSPENDS void
run_visit (gpointer data)
{
  Visit *visit = data;

  visit->holder->under_way++;
  if (!lanes_rate_admit (&visit->holder->rate, g_get_monotonic_time ()))
    lanes_exchange_refuse (visit->exchange, STATUS_TOO_MANY_REQUESTS,
                           _ ("Requests come too fast. Wait a second."));
  else if (visit->holder->under_way <= LANES_MCP_MAX_UNDER_WAY)
    visit->route->handle (visit->exchange, visit->holder);
  else
    lanes_exchange_refuse (visit->exchange, SOUP_STATUS_SERVICE_UNAVAILABLE,
                           _ ("Too many requests are under way. Wait for one of them to end."));
  visit->holder->under_way--;
  g_object_unref (visit->exchange);
  holder_release (visit->holder);
}

static void
on_request (SoupServer *server,
            SoupServerMessage *message,
            const char *path,
            GHashTable *query,
            gpointer self)
{
  LanesLane *lane = admit (self, message);
  Visit visit = { lane != NULL ? find_route (message, path) : NULL };

  if (visit.route == NULL)
    return;
  visit.exchange = lanes_exchange_new (message);
  visit.holder = g_rc_box_acquire (get_holder (self, lane));
  lanes_fiber_spawn (run_visit, g_memdup2 (&visit, sizeof visit), g_free);
}

static void
on_websocket (SoupServer *server,
              SoupServerMessage *message,
              const char *path,
              SoupWebsocketConnection *socket,
              gpointer self)
{
  LanesLane *lane = admit (self, message);

  if (lane != NULL)
    lanes_cdp_door_serve (socket, lane);
}

static SoupServer *
listen_on (LanesAgentDoor *self, GSocketAddress *address, GError **error)
{
  g_autoptr (SoupServer) server = soup_server_new (NULL, NULL);

  lanes_lobby_attach (server);
  soup_server_add_early_handler (server, NULL, on_headers, self, NULL);
  soup_server_add_handler (server, NULL, on_request, self, NULL);
  soup_server_add_early_handler (server, LANES_CDP_PATH, on_headers, self, NULL);
  soup_server_add_websocket_handler (server, LANES_CDP_PATH, NULL, NULL, on_websocket, self, NULL);
  soup_server_remove_websocket_extension (server, SOUP_TYPE_WEBSOCKET_EXTENSION_DEFLATE);
  return soup_server_listen (server, address, 0, error) ? g_steal_pointer (&server) : NULL;
}

/* @port may be 0, for any. */
static gboolean
ensure_port (LanesAgentDoor *self, guint port, GError **error)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", port);
  g_autoslist (GUri) uris = NULL;

  if (self->port_server != NULL)
    return TRUE;

  lanes_excuse_leaks (TRUE);
  if ((self->port_server = listen_on (self, address, error)) != NULL)
    {
      uris = soup_server_get_uris (self->port_server);
      self->port = g_uri_get_port (uris->data);
    }
  lanes_excuse_leaks (FALSE);
  return self->port_server != NULL;
}

/* Programs that an earlier daemon gave the port find it again. */
static void
reopen_port (LanesAgentDoor *self, LanesLane *lane)
{
  LanesTies *ties = lanes_lane_get_ties (lane);
  g_autoptr (GError) error = NULL;

  if (ties->port == 0)
    return;
  if (ensure_port (self, ties->port, &error))
    {
      get_holder (self, lane)->wants_port = TRUE;
      return;
    }
  ties->port = 0;
  g_prefix_error_literal (&error, _ ("Its loopback port is gone; “lanes env” opens another. "));
  lanes_lane_set_label (lane, LANES_LABEL_REASON, error->message);
}

LanesAgentDoor *
lanes_agent_door_open (const char *socket_path, LanesFleet *fleet, GError **error)
{
  g_autoptr (LanesAgentDoor) self = g_object_new (LANES_TYPE_AGENT_DOOR, NULL);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (socket_path);

  self->fleet = g_object_ref (fleet);
  unlink (socket_path);
  self->socket_server = listen_on (self, address, error);
  if (self->socket_server == NULL)
    return NULL;
  for (guint i = 0; i < g_list_model_get_n_items (lanes_fleet_get_lanes (fleet)); i++)
    {
      g_autoptr (LanesLane) lane = g_list_model_get_item (lanes_fleet_get_lanes (fleet), i);

      reopen_port (self, lane);
    }
  return g_steal_pointer (&self);
}

GStrv
lanes_agent_door_open_port (LanesAgentDoor *self, LanesLane *lane, GError **error)
{
  g_autoptr (GStrvBuilder) variables = g_strv_builder_new ();
  g_autofree char *url = NULL;
  g_autofree char *token = NULL;
  g_autofree char *cdp_url = NULL;

  if (lanes_lane_is_over (lane))
    {
      lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane has ended. Make a new one."));
      return NULL;
    }
  if (!ensure_port (self, 0, error))
    return NULL;
  get_holder (self, lane)->wants_port = TRUE;
  lanes_lane_get_ties (lane)->port = self->port;

  url = g_strdup_printf ("LANES_URL=http://127.0.0.1:%d", self->port);
  token = g_strconcat ("LANES_TOKEN=", lanes_lane_get_token (lane), NULL);
  cdp_url = g_strdup_printf ("LANES_CDP_URL=ws://127.0.0.1:%d" LANES_CDP_PATH "?token=%s",
                             self->port, lanes_lane_get_token (lane));
  g_strv_builder_add_many (variables, url, token, cdp_url, NULL);
  return g_strv_builder_end (variables);
}
