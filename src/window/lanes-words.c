#include "config.h"

#include "lanes-words.h"

#include <glib/gi18n.h>

static const char *const tier_titles[] = {
  [LANES_TIER_CONTAINER] = N_ ("Container"),
  [LANES_TIER_MICROVM] = N_ ("MicroVM"),
  [LANES_TIER_VM] = N_ ("Full VM"),
};

static const struct
{
  const char *title;
  const char *icon;
} task_states[] = {
  [LANES_TASK_QUEUED] = { N_ ("Queued"), "lanes-queued-symbolic" },
  [LANES_TASK_RUNNING] = { N_ ("Running"), "lanes-agent-symbolic" },
  [LANES_TASK_DONE] = { N_ ("Done"), "object-select-symbolic" },
  [LANES_TASK_FAILED] = { N_ ("Failed"), "dialog-error-symbolic" },
  [LANES_TASK_DENIED] = { N_ ("Denied"), "action-unavailable-symbolic" },
  [LANES_TASK_UNAVAILABLE] = { N_ ("Could Not Run"), "dialog-error-symbolic" },
  [LANES_TASK_TIMED_OUT] = { N_ ("Timed Out"), "alarm-symbolic" },
  [LANES_TASK_STOPPED] = { N_ ("Stopped"), "media-playback-stop-symbolic" },
  [LANES_TASK_UNCERTAIN] = { N_ ("Partly Done"), "dialog-warning-symbolic" },
};

const char *
lanes_tier_get_title (LanesTier tier)
{
  return _ (tier_titles[tier]);
}

const char *
lanes_task_state_get_title (LanesTaskState state)
{
  return _ (task_states[state].title);
}

const char *
lanes_task_state_get_icon (LanesTaskState state)
{
  return task_states[state].icon;
}
