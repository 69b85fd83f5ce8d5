/* What a model said in one turn, in the words of the tool table.
 *
 * A provider fills a reply in. The loop runs its calls, writes the results into them, and hands it
 * back to the provider. Texts here are for the model, so they are not translated.
 */
#pragma once

#include "lanes-json-pack.h"

/* In one reply. A provider may stop reading at the first beyond. */
#define LANES_MAX_CALLS 50

typedef enum
{
  LANES_REPLY_COMPLETE,  /* calls to run; with none, the text is the answer */
  LANES_REPLY_PAUSED,    /* the model is not finished and wants its turn back */
  LANES_REPLY_BROKEN,    /* cut off or malformed: run nothing, and ask again */
  LANES_REPLY_REFUSED,   /* the text says why */
  LANES_REPLY_OVERFLOWED /* the conversation no longer fits the model */
} LanesReplyKind;

typedef struct
{
  guint64 input; /* all of it, cached or not */
  guint64 cached;
  guint64 output;
} LanesUsage;

typedef struct
{
  char *tool;
  JsonObject *arguments;
} LanesModelAction;

typedef enum
{
  LANES_CALL_SKIPPED,
  LANES_CALL_DONE,
  LANES_CALL_FAILED,
} LanesCallState;

typedef struct
{
  JsonObject *source;     /* as the provider sent it */
  GPtrArray *actions;     /* LanesModelAction */
  char *problem;          /* why none of them may run */
  char *safety_check;     /* what the provider wants the person to confirm first */
  gboolean needs_picture; /* its result is not valid without a screenshot */

  LanesCallState state;
  gboolean confirmed; /* the person said yes to the safety check */
  GString *text;
  GBytes *picture; /* PNG */
} LanesModelCall;

typedef struct
{
  LanesReplyKind kind;
  GString *text;
  GPtrArray *calls; /* LanesModelCall */
  LanesUsage usage;
} LanesReply;

LanesReply *lanes_reply_new (void);
void lanes_reply_free (LanesReply *self);

/* Adds a paragraph. @text may be NULL. */
void lanes_reply_add_text (LanesReply *self, const char *text);
LanesModelCall *lanes_reply_add_call (LanesReply *self, JsonObject *source);

/* Takes @arguments, an object. */
void lanes_model_call_add (LanesModelCall *self, const char *tool, JsonNode *arguments);

/* The same for arguments that are JSON in a string. Returns whether they could be read. */
gboolean
lanes_model_call_add_encoded (LanesModelCall *self, const char *tool, const char *arguments);

/* The first problem is the one that the model hears of. */
void lanes_model_call_refuse (LanesModelCall *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A number that the call cannot do without; models sometimes write it as a string. */
double lanes_model_call_need_number (LanesModelCall *self, JsonNode *node, const char *name);
double lanes_model_call_need_member (LanesModelCall *self, JsonObject *object, const char *name);

/* A count of tokens, which a broken server cannot make negative or huge. */
guint64 lanes_usage_read (JsonObject *usage, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesReply, lanes_reply_free)
