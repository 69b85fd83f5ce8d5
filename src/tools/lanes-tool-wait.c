#include "config.h"

/* Waiting for a time. A known pending id never gets here: lanes-pending.c answers it. */
#include "lanes-tool.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"

static const LanesParameter parameters[] = {
  { "seconds", LANES_VALUE_NUMBER, LANES_OPTIONAL, "How long to wait. Default 1.", 0, 300 },
  { "pending", LANES_VALUE_TEXT, LANES_OPTIONAL, "The id of a call that is still pending.",
    .max = 64 },
  { NULL },
};

static gboolean
check (LanesCall *call, GError **error)
{
  return !json_object_has_member (call->arguments, "pending") ||
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("No call is pending under that id. A result can be collected once."));
}

static char *
describe (LanesCall *call)
{
  return g_strdup (_ ("Waited"));
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  return lanes_sleep ((gint64) (lanes_json_get_double (call->arguments, "seconds", 1) * 1000),
                      call->cancellable, error);
}

const LanesTool lanes_tool_wait = {
  .name = "wait",
  .description = "Wait for some seconds, or for the result of a call that gave you a pending id.",
  .parameters = parameters,
  .risk = LANES_RISK_WAITS,
  .check = check,
  .describe = describe,
  .act = act,
};
