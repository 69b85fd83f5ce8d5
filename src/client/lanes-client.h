/* A connection to the owner door, with the daemon's objects as live proxies.
 *
 * The signal "closed" () says that the daemon has gone; the lists are then empty.
 */
#pragma once

#include "lanes-bus.h"
#include "lanes-fiber.h"
#include "lanes-options.h"

typedef enum
{
  LANES_CONNECT_IF_RUNNING, /* fails with G_IO_ERROR_NOT_FOUND if there is no daemon */
  LANES_CONNECT_START,      /* starts the daemon if there is none */
} LanesConnectMode;

#define LANES_TYPE_CLIENT (lanes_client_get_type ())
G_DECLARE_FINAL_TYPE (LanesClient, lanes_client, LANES, CLIENT, GObject)

LANES_SUSPENDS LanesClient *
lanes_client_connect (LanesConnectMode mode, GCancellable *cancellable, GError **error);

/* The client owns what these return. Calls on the proxies have no time limit. */
LanesBusFleet *lanes_client_get_fleet (LanesClient *self);

/* The object that holds the fleet, and the daemon's other single interfaces. */
LanesBusObject *lanes_client_get_root (LanesClient *self);

/* Returns @proxy. Fails if it is NULL, as when a daemon from before an upgrade lacks it. */
gpointer lanes_client_check_interface (gpointer proxy, GError **error);

/* LanesBusLane, LanesBusApproval and LanesBusRun, oldest first. */
GListModel *lanes_client_get_lanes (LanesClient *self);
GListModel *lanes_client_get_approvals (LanesClient *self);
GListModel *lanes_client_get_runs (LanesClient *self);

/* @self may be NULL, for a daemon that is not running: it has nothing to find. */
LanesBusLane *lanes_client_find_lane (LanesClient *self, const char *name, GError **error);
LanesBusApproval *lanes_client_find_approval (LanesClient *self, const char *id, GError **error);

/* Adds to @options those secrets of their policy that are in this process's environment. */
LANES_SUSPENDS gboolean lanes_client_add_secrets (LanesClient *self,
                                                  LanesOptions *options,
                                                  GError **error);
