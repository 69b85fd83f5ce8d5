/* The daemon's end of the conversation with lanes-guest, over one opening of a lane's wire.
 *
 * Everything that the guest says is checked for type and size here, and is still only its word.
 *
 * Signals:
 *   "proxy-connection" (GIOStream *)  a program in the lane connected to the proxy
 *   "restarted" (LanesPart)           the guest found a part dead, and has it running again
 *   "dialog" (const char *)           a page of a headless browser opened a dialog with these words
 *   "closed" ()                       the wire is gone; every call fails from now on
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-json.h"
#include "lanes-model.h"

typedef enum
{
  LANES_PART_DISPLAY,
  LANES_PART_BROWSER,
} LanesPart;

typedef struct
{
  LanesKind kind;
  guint width;
  guint height;
  const char *ca_pem;             /* the gate's certificate authority */
  const char *const *environment; /* NAME=VALUE, for every program in the lane */
  const guint16 *host_ports;      /* ports on the lane's localhost that lead to the proxy */
  gsize n_host_ports;
} LanesDesktopSetup;

typedef struct
{
  int exit_code; /* 128 + the signal, if one ended it */
  char *out;     /* valid UTF-8 */
  char *err;
  gboolean truncated;
  gboolean stopped; /* ended by the caller's @stop */
} LanesCommandResult;

void lanes_command_result_free (LanesCommandResult *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesCommandResult, lanes_command_result_free)

#define LANES_TYPE_LINK (lanes_link_get_type ())
G_DECLARE_FINAL_TYPE (LanesLink, lanes_link, LANES, LINK, GObject)

/* Greets the guest at the other end of @stream. */
LANES_SUSPENDS LanesLink *
lanes_link_open (GIOStream *stream, GCancellable *cancellable, GError **error);
void lanes_link_close (LanesLink *self);

/* What typed requests are made of; the guest's table is in lanes-request.c. Sends the request
 * @name with @arguments, which may be NULL and gains a member, and returns the reply unchecked. */
LANES_SUSPENDS JsonObject *lanes_link_ask (LanesLink *self,
                                           const char *name,
                                           JsonObject *arguments,
                                           GCancellable *cancellable,
                                           GError **error);

/* The same for a request that goes on as a stream. @reply may be NULL. */
LANES_SUSPENDS GIOStream *lanes_link_open_channel (LanesLink *self,
                                                   const char *name,
                                                   JsonObject *arguments,
                                                   JsonObject **reply,
                                                   GCancellable *cancellable,
                                                   GError **error);

/* Starts whatever is not running yet, and returns when the desktop can take input. On a running
 * desktop it only brings the ports and the environment up to date. */
LANES_SUSPENDS gboolean lanes_link_set_up (LanesLink *self,
                                           const LanesDesktopSetup *setup,
                                           GCancellable *cancellable,
                                           GError **error);

/* After set-up: whether the lane has a screen. An image without an X server has none. */
gboolean lanes_link_has_display (LanesLink *self);

/* A connection to the lane's VNC server. If that is restarting, this waits for it. */
LANES_SUSPENDS GIOStream *
lanes_link_open_vnc (LanesLink *self, GCancellable *cancellable, GError **error);

/* Types exactly @text into the focused window. Cancelling stops the typing. */
LANES_SUSPENDS gboolean lanes_link_type (LanesLink *self,
                                         const char *text,
                                         GCancellable *cancellable,
                                         GError **error);

/* Loads @url in the browser's front tab, and returns the address at which it ended. It waits for
 * as long as the gate holds the request. Cancelling stops the load. */
LANES_SUSPENDS char *
lanes_link_navigate (LanesLink *self, const char *url, GCancellable *cancellable, GError **error);

/* Runs @command in a shell. @stop ends its process group and still gives the output so far.
 * With @background it returns as soon as the command has started. */
LANES_SUSPENDS LanesCommandResult *lanes_link_run (LanesLink *self,
                                                   const char *command,
                                                   gboolean background,
                                                   GCancellable *stop,
                                                   GCancellable *cancellable,
                                                   GError **error);

/* The same under a name of the caller's. A command outlives the wire, and its result is kept until
 * it has been received: asking again for @id, on any opening, joins it and runs nothing twice. */
LANES_SUSPENDS LanesCommandResult *lanes_link_run_with_id (LanesLink *self,
                                                           const char *id,
                                                           const char *command,
                                                           gboolean background,
                                                           GCancellable *stop,
                                                           GCancellable *cancellable,
                                                           GError **error);
