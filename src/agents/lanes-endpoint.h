/* A provider's server and the key to it: sends requests, and tries them again.
 *
 * When a provider says that it is busy, every lane that uses the same server, key and model waits.
 */
#pragma once

#include "lanes-lane.h"
#include "lanes-provider.h"

#define LANES_TYPE_ENDPOINT (lanes_endpoint_get_type ())
G_DECLARE_FINAL_TYPE (LanesEndpoint, lanes_endpoint, LANES, ENDPOINT, GObject)

/* Where @provider is: at @base_url if that is not NULL, or where @environment says, or at home. */
GUri *lanes_provider_locate (const LanesProvider *provider,
                             const char *base_url,
                             GStrv environment,
                             GError **error);

/* @provider's key, from @environment or else from the keyring. */
LANES_SUSPENDS char *
lanes_provider_need_key (const LanesProvider *provider, GStrv environment, GError **error);

LANES_SUSPENDS LanesEndpoint *lanes_endpoint_new (const LanesProvider *provider,
                                                  const char *model,
                                                  const char *base_url,
                                                  GStrv environment,
                                                  GError **error);

/* The body of the reply. Waits show on @lane's tile and in its history. A conversation that is
 * too long for the provider is G_IO_ERROR_MESSAGE_TOO_LARGE. */
LANES_SUSPENDS JsonObject *lanes_endpoint_send (LanesEndpoint *self,
                                                const LanesModelRequest *request,
                                                LanesLane *lane,
                                                GCancellable *cancellable,
                                                GError **error);
