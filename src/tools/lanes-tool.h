/* The one table of tools, and what a tool's steps are given.
 *
 * Every call goes the same way:
 *
 *     check → wait for control → gate → write to history → act → settle → answer
 *
 * A tool is a LanesTool in a file of this folder, and a row in lanes-tools.c.
 */
#pragma once

#include "lanes-parameters.h"
#include "lanes-session.h"

typedef enum
{
  LANES_RISK_LOOKS,   /* changes nothing, so it still runs after waiting through a takeover */
  LANES_RISK_WAITS,   /* for a person or a time; a takeover does not interrupt it */
  LANES_RISK_INPUT,   /* pointer or keys; it holds the input lock, settles and shows the screen */
  LANES_RISK_BROWSES, /* the same without the lock */
  LANES_RISK_WRITES,  /* changes the lane out of sight */
} LanesRisk;

typedef enum
{
  LANES_NEEDS_NOTHING = 0,
  LANES_NEEDS_SCREEN = 1 << 0,
  LANES_NEEDS_GUEST = 1 << 1,
} LanesNeeds;

typedef struct _LanesTool LanesTool;

typedef struct
{
  const LanesTool *tool;
  JsonObject *arguments; /* as lanes_parameters_read() gave them */
  LanesSession *session;
  LanesLane *lane;
  LanesLink *link;           /* from the gate step on, for LANES_NEEDS_GUEST */
  GCancellable *cancellable; /* from the gate step on, the agent's turn */
  LanesPoint point;          /* where a click will land, once its gate step has found that */
  LanesResult *result;
} LanesCall;

typedef gboolean (*LanesToolStep) (LanesCall *call, GError **error);

struct _LanesTool
{
  const char *name;
  const char *description; /* for the model, so not translated */
  const LanesParameter *parameters;
  LanesRisk risk;
  LanesNeeds needs;
  LanesToolStep check; /* optional: what the parameters cannot say. The lane may not run yet. */
  LanesToolStep gate;  /* optional; may ask the person */
  char *(*describe) (LanesCall *call); /* in plain words, for the tile and the history */
  LanesToolStep act;
};

const LanesTool *lanes_tool_find (const char *name, GError **error);

/* Whether @tool takes `screenshot` and `settle`. */
gboolean lanes_tool_shows_screen (const LanesTool *tool);

/* Checks @arguments against @tool's parameters; see lanes_parameters_read(). */
JsonObject *
lanes_tool_read_arguments (const LanesTool *tool, JsonObject *arguments, GError **error);

/* Each tool as MCP lists it, with the @extra parameters, if any, added. */
JsonArray *lanes_tools_describe (const LanesParameter *extra);

/* Turns a point of the client's last full screenshot into one of the screen. */
gboolean lanes_call_locate (LanesCall *call, gint64 x, gint64 y, LanesPoint *point, GError **error);

/* Puts a screenshot in the result, at the size and in the format of the client's last full one. */
LANES_SUSPENDS gboolean lanes_call_show_screen (LanesCall *call, GError **error);
