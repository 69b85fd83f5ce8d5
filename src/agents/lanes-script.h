/* A script: tool calls as JSON Lines, with just enough to recover from one that fails. */
#pragma once

#include "lanes-json.h"

typedef struct
{
  guint line;
  JsonObject *source; /* owns the texts below, each of which may be NULL */
  const char *say;
  const char *tool;
  JsonObject *arguments;
  const char *expect; /* what the result must contain */
  const char *answer; /* ends the task */
  int otherwise;      /* the index of the step to go to if the call fails, or -1 */
  guint pause_ms;     /* before the step */
} LanesScriptStep;

/* An array of LanesScriptStep. Tools, arguments and labels are checked; errors name the line. */
GArray *lanes_script_parse (const char *text, GError **error);
