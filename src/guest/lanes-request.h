/* One request from the host, and the table of what the guest can be asked.
 *
 * A new kind of request is a handler in a file of its own, declared here, and a row in the table.
 * A handler runs in its own fiber. It fills in the reply, or sets an error.
 */
#pragma once

#include "lanes-desktop.h"
#include "lanes-message.h"
#include "lanes-ports.h"

typedef struct
{
  LanesDesktop *desktop;
  LanesPorts *ports;
  GIOStream *channel;
  GCancellable *cancellable; /* fires when the host gives up or the wire is lost */
  JsonObject *arguments;
  JsonObject *reply;
  gboolean replied;
} LanesRequest;

/* Reads the request on @channel and handles it, in a new fiber. */
void lanes_request_serve (LanesChannel *channel, LanesDesktop *desktop, LanesPorts *ports);

/* Sends the reply now, for a handler that goes on to use the channel. */
LANES_SUSPENDS gboolean lanes_request_reply (LanesRequest *self, GError **error);

/* The same, followed by a list of LanesEntry. */
LANES_SUSPENDS gboolean lanes_request_reply_with_entries (LanesRequest *self,
                                                          GPtrArray *entries,
                                                          GError **error);

/* The argument "path", from the home folder, absolute and free of links. */
char *lanes_request_dup_path (LanesRequest *request);

/* Part of a set-up. In a copy of a lane, has the pages' random numbers go their own way. */
LANES_SUSPENDS void lanes_request_part_from_twins (LanesRequest *request);

LANES_SUSPENDS gboolean lanes_request_come_to_rest (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_catch_up (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_get_tree (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_inspect (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_list_folder (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_put_tree (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_read_file (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_resolve_path (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_scan_tree (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_write_file (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_flush_home (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_pack_home (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_cdp (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_locate (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_outline (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_target (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_inject (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_navigate (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_run (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_thumbnail (LanesRequest *request, GError **error);
LANES_SUSPENDS gboolean lanes_request_type (LanesRequest *request, GError **error);
