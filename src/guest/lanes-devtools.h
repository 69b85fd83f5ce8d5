/* The DevTools protocol over Chromium's pipe, for one run of the browser.
 *
 * Its signal "event" (const char *method, const char *session, JsonObject *params) has the method
 * as its detail. The session is NULL for the browser itself.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-json.h"

#define LANES_TYPE_DEVTOOLS (lanes_devtools_get_type ())
G_DECLARE_FINAL_TYPE (LanesDevtools, lanes_devtools, LANES, DEVTOOLS, GObject)

LanesDevtools *lanes_devtools_new (GIOStream *pipe);

/* Parameters are written in GVariant's text format, as for g_variant_new_parsed(), such as
 * LANES_PARAMS ("{'url': <%s>}", url). NULL stands for none. */
#define LANES_PARAMS(...) g_variant_new_parsed (__VA_ARGS__)

/* Calls @method and returns its result. */
LANES_SUSPENDS JsonObject *lanes_devtools_call (LanesDevtools *self,
                                                const char *session,
                                                const char *method,
                                                GVariant *params,
                                                GCancellable *cancellable,
                                                GError **error);

/* Calls @method, in order with other calls, and ignores its result. */
void lanes_devtools_send (LanesDevtools *self,
                          const char *session,
                          const char *method,
                          GVariant *params);

/* Fires when the browser has gone. */
GCancellable *lanes_devtools_get_closed (LanesDevtools *self);

/* Gets a session's messages as the browser wrote them. Their last member is the session's id. */
typedef void (*LanesDevtoolsBorrower) (const char *session,
                                       const char *text,
                                       gsize length_before_session,
                                       gpointer data);

/* Hands @session over to an outside client, whom @data stands for. */
void lanes_devtools_lend (LanesDevtools *self,
                          const char *session,
                          LanesDevtoolsBorrower func,
                          gpointer data);

/* NULL takes back all of that client's sessions. */
void lanes_devtools_take_back (LanesDevtools *self, const char *session, gpointer data);

/* FALSE, sending nothing, unless the command's session is lent to that client. */
gboolean lanes_devtools_forward (LanesDevtools *self, JsonObject *command, gpointer data);
