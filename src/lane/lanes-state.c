#include "config.h"

#include "lanes-state.h"

#include <glib/gi18n.h>

#include "lanes-error.h"

gboolean
lanes_phase_is_over (LanesPhase phase)
{
  return phase == LANES_PHASE_ENDED || phase == LANES_PHASE_FAILED;
}

/* Why @change cannot be made, or NULL if it can. */
static const char *
find_obstacle (LanesState state, LanesChange change)
{
  if (lanes_phase_is_over (state.phase))
    return _ ("The lane has ended. Make a new one.");

  switch (change)
    {
    case LANES_CHANGE_ADMIT:
      return state.phase == LANES_PHASE_QUEUED ? NULL : _ ("The lane is not queued.");
    case LANES_CHANGE_READY:
      return state.phase == LANES_PHASE_STARTING ? NULL : _ ("The lane is not starting.");
    case LANES_CHANGE_PARK:
    case LANES_CHANGE_RESTART:
    case LANES_CHANGE_RESUME:
      return state.control != LANES_CONTROL_HUMAN ? NULL
                                                  : _ ("A person has taken this lane over. Hand it "
                                                       "back in the window, or pause it first.");
    case LANES_CHANGE_WAKE:
    case LANES_CHANGE_THAW:
      return state.phase == LANES_PHASE_PARKED ? NULL : _ ("The lane is not parked.");
    case LANES_CHANGE_TAKE_OVER:
      return state.phase == LANES_PHASE_RUNNING
                 ? NULL
                 : _ ("The lane is not running yet. Take it over once it has started.");
    case LANES_CHANGE_HAND_BACK:
    case LANES_CHANGE_LOSE_PERSON:
      return state.control == LANES_CONTROL_HUMAN ? NULL : _ ("Nobody has taken this lane over.");
    case LANES_CHANGE_END:
    case LANES_CHANGE_FAIL:
    case LANES_CHANGE_PAUSE:
      return NULL;
    }
  g_assert_not_reached ();
}

static LanesState
follow (LanesState state, LanesChange change)
{
  switch (change)
    {
    case LANES_CHANGE_ADMIT:
    case LANES_CHANGE_RESTART:
      return (LanesState){ LANES_PHASE_STARTING, state.control };
    case LANES_CHANGE_PARK:
      return (LanesState){ LANES_PHASE_PARKED, state.control };
    case LANES_CHANGE_WAKE:
      return (LanesState){ LANES_PHASE_QUEUED, state.control };
    case LANES_CHANGE_READY:
    case LANES_CHANGE_THAW:
      return (LanesState){ LANES_PHASE_RUNNING, state.control };
    case LANES_CHANGE_END:
      return (LanesState){ LANES_PHASE_ENDED, LANES_CONTROL_AGENT };
    case LANES_CHANGE_FAIL:
      return (LanesState){ LANES_PHASE_FAILED, LANES_CONTROL_AGENT };
    case LANES_CHANGE_PAUSE:
    case LANES_CHANGE_LOSE_PERSON:
      return (LanesState){ state.phase, LANES_CONTROL_PAUSED };
    case LANES_CHANGE_RESUME:
    case LANES_CHANGE_HAND_BACK:
      return (LanesState){ state.phase, LANES_CONTROL_AGENT };
    case LANES_CHANGE_TAKE_OVER:
      return (LanesState){ state.phase, LANES_CONTROL_HUMAN };
    }
  g_assert_not_reached ();
}

gboolean
lanes_state_apply (LanesState *state, LanesChange change, GError **error)
{
  const char *obstacle = find_obstacle (*state, change);

  if (obstacle != NULL)
    return lanes_fail (error, LANES_ERROR_FAILED, "%s", obstacle);
  *state = follow (*state, change);
  return TRUE;
}

gboolean
lanes_state_adopt (const LanesRemains *remains, LanesState *state, LanesParking *parking)
{
  LanesParking meant =
      remains->parking_wish != LANES_PARKING_NONE ? remains->parking_wish : remains->parking;
  gboolean is_on_disk = meant == LANES_PARKING_SAVED || meant == LANES_PARKING_FILES;
  gboolean is_the_agents = remains->state.control == LANES_CONTROL_AGENT && !remains->is_stale;

  *state = (LanesState){ LANES_PHASE_PARKED,
                         is_the_agents ? LANES_CONTROL_AGENT : LANES_CONTROL_PAUSED };
  *parking = LANES_PARKING_NONE;
  if (remains->must_start)
    state->phase = LANES_PHASE_QUEUED;
  else if (!remains->has_processes)
    *parking = is_on_disk ? meant : LANES_PARKING_FILES;
  else if (remains->parking == LANES_PARKING_FROZEN)
    *parking = LANES_PARKING_FROZEN;
  else
    state->phase = LANES_PHASE_RUNNING;
  return *parking == LANES_PARKING_FILES && !is_on_disk;
}
