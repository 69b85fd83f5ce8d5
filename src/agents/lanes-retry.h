/* What to do about a request that a provider did not answer: a pure function of its response. */
#pragma once

#include "lanes-json.h"

#include <libsoup/soup.h>

typedef enum
{
  LANES_RETRY_AGAIN,
  LANES_RETRY_SHORTER,  /* the conversation is too long */
  LANES_RETRY_NEVER,    /* this request is wrong */
  LANES_RETRY_UNUSABLE, /* no request will work: the key, the model, the quota or the server */
} LanesRetryKind;

typedef struct
{
  LanesRetryKind kind;
  gint64 wait_ms;
  gboolean shared; /* the wait holds for every lane that uses this model with this key */
} LanesRetry;

/* @status is 0 for a connection that failed, and 200 for a reply that could not be read. @headers
 * and @body may be NULL. @failures counts this one too. */
LanesRetry
lanes_retry_judge (guint status, SoupMessageHeaders *headers, JsonObject *body, guint failures);

/* The provider's own words for what went wrong, or "". @body owns them. */
const char *lanes_retry_get_message (JsonObject *body);
