/* A model provider: pure translation between its wire format and the tool table.
 *
 * A provider does no I/O and keeps no state but the conversation. Adding one is a file with a
 * LanesProvider and a row in lanes-provider.c.
 */
#pragma once

#include "lanes-reply.h"

/* Messages are only ever appended: that keeps caches warm and the model's signatures valid. */
typedef struct
{
  const char *model;
  const char *instructions;
  const char *task;
  JsonArray *tools; /* the lane's, as MCP lists them */
  int width;        /* of screenshots; 0 in a lane without a screen */
  int height;
  int grid; /* the person says that the model points on a grid of this size, or 0 */
  int pointer_x;
  int pointer_y;
  JsonArray *messages;
} LanesConversation;

typedef struct
{
  char *path; /* below the version of the API */
  JsonNode *body;
  const char *headers[5]; /* names and values in turn */
} LanesModelRequest;

typedef struct
{
  const char *name;
  const char *program; /* the vendor's own coding agent, or NULL */
  const char *base_url;
  const char *base_url_variable;
  const char *api_version;
  const char *key_variables[3];
  gboolean key_is_optional;
  const char *key_header;
  const char *key_prefix;
  guint max_pictures; /* in one conversation */

  /* @picture, a PNG, may be NULL. */
  void (*add_user_turn) (LanesConversation *conversation, const char *text, GBytes *picture);
  void (*build_request) (const LanesConversation *conversation, LanesModelRequest *request);
  /* A reply that is complete or paused is appended to the conversation. */
  void (*read_reply) (LanesConversation *conversation, JsonObject *body, LanesReply *reply);
  /* Answers every call. @note, which may be NULL, follows as the user's words. */
  void (*add_results) (LanesConversation *conversation, const LanesReply *reply, const char *note);
} LanesProvider;

extern const LanesProvider lanes_anthropic_provider;
extern const LanesProvider lanes_compatible_provider;
extern const LanesProvider lanes_gemini_provider;
extern const LanesProvider lanes_openai_provider;

/* All of them, ending with NULL. */
const LanesProvider *const *lanes_providers (void);
const LanesProvider *lanes_provider_find (const char *name);

void lanes_model_request_clear (LanesModelRequest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LanesModelRequest, lanes_model_request_clear)

/* What providers have in common. */

/* Whether @tool does what a provider's own computer tool does, and so is not declared beside it. */
gboolean lanes_tool_is_computer_action (const char *tool);

/* The input schema of the lane's tool called @name, or NULL. */
JsonObject *lanes_conversation_find_schema (const LanesConversation *self, const char *name);

/* @picture in base64 after @prefix, as a string node. NULL gives NULL. */
JsonNode *lanes_json_pack_picture (GBytes *picture, const char *prefix);
#define LANES_PNG_URL "data:image/png;base64,"

/* One chord in the spelling of the key tool, from an array of names or a string with "+". */
char *lanes_model_keys_to_chord (JsonNode *names);

/* The same as an array for the "modifiers" of a click, or NULL if there are none. */
JsonNode *lanes_model_keys_to_modifiers (JsonNode *names);

/* Notches of the wheel for a distance on the screen: at least one, unless it is 0. */
int lanes_pixels_to_notches (double pixels);

/* Adds a scroll of @notches towards "up", "down", "left" or "right". */
void lanes_model_call_add_scroll (LanesModelCall *call,
                                  int x,
                                  int y,
                                  const char *direction,
                                  int notches);

/* The pixel that @value stands for on a @grid laid over @size pixels. */
int lanes_grid_to_pixel (double value, int grid, int size);
