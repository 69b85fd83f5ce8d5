#include "config.h"

/* The tools with which an agent turns to the person. Its words are shown as untrusted. */
#include "lanes-tool.h"

#include <glib/gi18n.h>

#define MAX_WORDS 4000

static const LanesParameter help_parameters[] = {
  { "question", LANES_VALUE_TEXT, LANES_REQUIRED, "What you need, in a sentence or two.",
    .max = MAX_WORDS },
  { NULL },
};

static const LanesParameter approval_parameters[] = {
  { "action", LANES_VALUE_TEXT, LANES_REQUIRED, "Exactly what you are about to do.",
    .max = MAX_WORDS },
  { "reason", LANES_VALUE_TEXT, LANES_OPTIONAL, "Why the task needs it.", .max = MAX_WORDS },
  { NULL },
};

/* @yes is what the agent reads if the person adds no words. */
static LANES_SUSPENDS gboolean
ask (LanesCall *call, const LanesCard *card, const char *yes, GError **error)
{
  g_autofree char *note = NULL;

  if (!lanes_gate_ask (lanes_lane_get_gate (call->lane), card, &note, call->cancellable, error))
    return FALSE;

  if (note != NULL && *note != '\0')
    lanes_result_add_text (call->result, _ ("The person says: %s"), note);
  else
    lanes_result_add_text (call->result, "%s", yes);
  return TRUE;
}

static char *
describe_help (LanesCall *call)
{
  return g_strdup (_ ("Asked for help"));
}

static LANES_SUSPENDS gboolean
ask_for_help (LanesCall *call, GError **error)
{
  LanesCard card = {
    .action_class = LANES_CLASS_HELP,
    .summary = _ ("The agent asks for help"),
    .untrusted = json_object_get_string_member (call->arguments, "question"),
  };

  return ask (call, &card, _ ("The person has seen to it. Look at the screen and go on."), error);
}

static char *
describe_approval (LanesCall *call)
{
  return g_strdup (_ ("Asked for approval"));
}

static LANES_SUSPENDS gboolean
ask_for_approval (LanesCall *call, GError **error)
{
  g_autofree char *words =
      g_strjoin ("\n\n", json_object_get_string_member (call->arguments, "action"),
                 lanes_json_get_string (call->arguments, "reason", NULL), NULL);
  LanesCard card = {
    .action_class = LANES_CLASS_REQUEST,
    .summary = _ ("The agent asks whether it may go ahead"),
    .untrusted = words,
  };

  return ask (call, &card, _ ("The person approves."), error);
}

const LanesTool lanes_tool_ask_human = {
  .name = "ask_human",
  .description = "Ask the person for help, as with a login or a CAPTCHA. They answer in words, or "
                 "take the lane over and hand it back.",
  .parameters = help_parameters,
  .risk = LANES_RISK_WAITS,
  .describe = describe_help,
  .act = ask_for_help,
};

const LanesTool lanes_tool_request_approval = {
  .name = "request_approval",
  .description = "Ask the person before you do something that is hard to undo. An error means no. "
                 "A yes does not lift the lane's policy.",
  .parameters = approval_parameters,
  .risk = LANES_RISK_WAITS,
  .describe = describe_approval,
  .act = ask_for_approval,
};
