/* One lane's only way out: an HTTP proxy that ends TLS and puts every request to the gate.
 *
 * Its signal "changed" () follows a change in the number of requests in flight.
 */
#pragma once

#include "lanes-authority.h"
#include "lanes-gate.h"

#define LANES_TYPE_PROXY (lanes_proxy_get_type ())
G_DECLARE_FINAL_TYPE (LanesProxy, lanes_proxy, LANES, PROXY, GObject)

LanesProxy *lanes_proxy_new (LanesGate *gate, LanesAuthority *authority);

/* Serves one connection from the lane, in a fiber of its own. */
void lanes_proxy_serve (LanesProxy *self, GIOStream *connection);

/* Cuts every connection and serves no more. */
void lanes_proxy_close (LanesProxy *self);

/* Requests that were sent on and whose answer has not begun. An open stream is not one. */
guint lanes_proxy_count_in_flight (LanesProxy *self);
