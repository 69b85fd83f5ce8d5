#include "config.h"

#include "lanes-tool.h"

#include "lanes-link-look.h"
#include "lanes-recorder.h"

#include <glib/gi18n.h>

/* On a lane: how many takeovers there had been when its log was last emptied. */
#define TAKEOVERS_KEY "lanes-browser-log-takeovers"

static const LanesParameter parameters[] = { { NULL } };

static char *
describe (LanesCall *call)
{
  return g_strdup (_ ("Read the browser’s log"));
}

/* A fork or a rollback can bring back the log of a takeover, so each counts as one. */
static guint
count_takeovers (LanesLane *lane)
{
  return lanes_lane_get_status (lane)->takeovers +
         lanes_recorder_count_withholdings (lanes_recorder_for_lane (lane));
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  gpointer takeovers = GUINT_TO_POINTER (count_takeovers (call->lane));
  gboolean is_private = g_object_get_data (G_OBJECT (call->lane), TAKEOVERS_KEY) != takeovers;
  g_autofree char *log = lanes_link_take_browser_log (call->link, call->cancellable, error);

  if (!log)
    return FALSE;

  g_object_set_data (G_OBJECT (call->lane), TAKEOVERS_KEY, takeovers);
  if (is_private)
    lanes_result_add_text (call->result, "%s",
                           _ ("A person has had the lane, so the log up to now was dropped."));
  else
    lanes_result_add_text (call->result, "%s", *log ? log : _ ("Nothing was logged."));
  return TRUE;
}

const LanesTool lanes_tool_browser_log = {
  .name = "browser_log",
  .description = "The browser's console messages, exceptions, and failed or blocked requests since "
                 "the last call.",
  .parameters = parameters,
  .risk = LANES_RISK_LOOKS,
  .needs = LANES_NEEDS_GUEST,
  .describe = describe,
  .act = act,
};
