/* The person's own kubectl, run against one host's context and namespace. */
#pragma once

#include "lanes-carrier.h"
#include "lanes-host.h"
#include "lanes-json.h"

/* Why a command failed, where the caller can do something about it. */
typedef enum
{
  LANES_REFUSAL_OTHER,
  LANES_REFUSAL_NO_ANSWER,
  LANES_REFUSAL_QUOTA,
} LanesRefusal;

gboolean lanes_kubectl_check (GError **error);

/* Takes the descriptors, as lanes_carrier_spawn() does. */
LanesCarrier *lanes_kubectl_spawn (LanesHost *host,
                                   const char *const *arguments,
                                   int input_fd,
                                   int output_fd,
                                   GError **error);

/* Sets @error from the last words of a kubectl that failed. */
LanesRefusal lanes_kubectl_explain (LanesHost *host, LanesCarrier *carrier, GError **error);

/* Runs one command to its end, and returns the object that it prints, or else an empty one. @input
 * and @refusal may be NULL. */
LANES_SUSPENDS JsonObject *lanes_kubectl_run (LanesHost *host,
                                              const char *const *arguments,
                                              JsonObject *input,
                                              LanesRefusal *refusal,
                                              GCancellable *cancellable,
                                              GError **error);
