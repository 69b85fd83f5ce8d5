/* One HTTP request at the agent door and its reply, for a handler that runs as a fiber. */
#pragma once

#include <libsoup/soup.h>

#include "lanes-fiber.h"
#include "lanes-json.h"

#define LANES_TYPE_EXCHANGE (lanes_exchange_get_type ())
G_DECLARE_FINAL_TYPE (LanesExchange, lanes_exchange, LANES, EXCHANGE, GObject)

/* Holds @message's reply back until one of the functions below gives it. */
LanesExchange *lanes_exchange_new (SoupServerMessage *message);

const char *lanes_exchange_get_path (LanesExchange *self);
const char *lanes_exchange_get_header (LanesExchange *self, const char *name);

/* Cancelled when the client hangs up. */
GCancellable *lanes_exchange_get_presence (LanesExchange *self);

JsonNode *lanes_exchange_read_json (LanesExchange *self, GError **error);

/* An empty body is an empty object. NULL after refusing a body that is no object. */
JsonObject *lanes_exchange_read_object (LanesExchange *self);

void lanes_exchange_set_header (LanesExchange *self, const char *name, const char *value);

/* @body may be NULL. */
void lanes_exchange_reply (LanesExchange *self, SoupStatus status, JsonNode *body);
void lanes_exchange_reply_object (LanesExchange *self, SoupStatus status, JsonObject *body);
void lanes_exchange_refuse (LanesExchange *self, SoupStatus status, const char *reason);

/* A reply as server-sent events. */
void lanes_exchange_begin_events (LanesExchange *self);
void lanes_exchange_send_event (LanesExchange *self, JsonNode *message);
void lanes_exchange_end_events (LanesExchange *self);

/* Gives @message the status and `{"error": reason}`. */
void lanes_message_refuse (SoupServerMessage *message, SoupStatus status, const char *reason);
