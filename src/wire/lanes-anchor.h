/* The far end of a tether: it stays on another machine while connections to it come and go, and
 * answers the daemon's requests, which are those of lanes-message.h.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-json.h"

/* One request, served in a fiber of its own. */
typedef struct
{
  JsonObject *arguments;
  JsonObject *reply;
  GCancellable *cancellable; /* fires when the daemon no longer waits */
  GIOStream *stream; /* a handler may give one, to be joined to the channel after the reply */
} LanesErrand;

/* A table of these ends with an empty row. */
typedef struct
{
  const char *name;
  gboolean (*run) (LanesErrand *errand, GError **error);
} LanesErrandHandler;

#define LANES_TYPE_ANCHOR (lanes_anchor_get_type ())
G_DECLARE_FINAL_TYPE (LanesAnchor, lanes_anchor, LANES, ANCHOR, GObject)

/* Takes carriers on the unix socket at @path, for as long as the process lives. */
LanesAnchor *
lanes_anchor_new (const char *path, const LanesErrandHandler *handlers, GError **error);

/* For how many seconds there has been no carrier. */
gint64 lanes_anchor_get_time_alone (LanesAnchor *self);

/* Makes standard input and output a carrier for the anchor at the other end of @connection. */
LANES_SUSPENDS void lanes_anchor_relay (GIOStream *connection);
