/* The near end of a tether: a wire to an anchor on another machine. It dials when it is first used,
 * and again whenever the link drops. A subclass says which program carries it.
 *
 * Signals:
 *   "opened" ()   there is a new wire, to an anchor that knows of no earlier request
 *   "changed" ()  the state has changed
 */
#pragma once

#include "lanes-carrier.h"
#include "lanes-json.h"

typedef enum
{
  LANES_LINE_IDLE, /* no attempt has ended yet */
  LANES_LINE_UP,
  LANES_LINE_DOWN,
} LanesLineState;

#define LANES_TYPE_LINE (lanes_line_get_type ())
G_DECLARE_DERIVABLE_TYPE (LanesLine, lanes_line, LANES, LINE, GObject)

struct _LanesLineClass
{
  GObjectClass parent_class;

  /* Starts the program, with @fd, which it takes, as its standard input and output. */
  LanesCarrier *(*dial) (LanesLine *self, int fd, GCancellable *cancellable, GError **error);

  /* After the program has exited without reaching the anchor: puts that right, or says why. */
  gboolean (*mend) (LanesLine *self,
                    LanesCarrier *carrier,
                    int status,
                    GCancellable *cancellable,
                    GError **error);
};

LanesLineState lanes_line_get_state (LanesLine *self);

/* Why it is down, or NULL. */
const char *lanes_line_get_problem (LanesLine *self);

/* Succeeds if the line is up, or one attempt brings it up. */
LANES_SUSPENDS gboolean lanes_line_connect (LanesLine *self,
                                            GCancellable *cancellable,
                                            GError **error);

/* For a request that is not worth a long wait: fires with @cancellable, when the line is down, and
 * after some minutes. */
GCancellable *lanes_line_new_while_up (LanesLine *self, GCancellable *cancellable);

/* Sends the request @name with @arguments, which may be NULL and gains a member, and returns the
 * reply unchecked. It waits for as long as the line is down. */
LANES_SUSPENDS JsonObject *lanes_line_ask (LanesLine *self,
                                           const char *name,
                                           JsonObject *arguments,
                                           GCancellable *cancellable,
                                           GError **error);

/* The same for a request whose reply holds nothing. */
LANES_SUSPENDS gboolean lanes_line_tell (LanesLine *self,
                                         const char *name,
                                         JsonObject *arguments,
                                         GCancellable *cancellable,
                                         GError **error);

/* The same for one that goes on as a stream. */
LANES_SUSPENDS GIOStream *lanes_line_open (LanesLine *self,
                                           const char *name,
                                           JsonObject *arguments,
                                           GCancellable *cancellable,
                                           GError **error);

/* The same for one whose reply is a number of "bytes". That would go stale, so it does not wait. */
LANES_SUSPENDS gboolean lanes_line_ask_size (LanesLine *self,
                                             const char *name,
                                             JsonObject *arguments,
                                             guint64 *bytes,
                                             GCancellable *cancellable,
                                             GError **error);

/* Hangs up for good. */
void lanes_line_close (LanesLine *self);
