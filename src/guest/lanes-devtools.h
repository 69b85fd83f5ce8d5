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
