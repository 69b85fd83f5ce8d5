/* A lane's state, and the one function that decides every change of it. */
#pragma once

#include "lanes-model.h"

typedef struct
{
  LanesPhase phase;
  LanesControl control;
} LanesState;

typedef enum
{
  LANES_CHANGE_ADMIT,
  LANES_CHANGE_READY,
  LANES_CHANGE_PARK,    /* it is put away, or did not wake */
  LANES_CHANGE_WAKE,    /* a parked lane that holds no memory queues for some */
  LANES_CHANGE_THAW,    /* one that still holds its memory just runs on */
  LANES_CHANGE_RESTART, /* it starts again, on the memory that it holds */
  LANES_CHANGE_END,
  LANES_CHANGE_FAIL,
  LANES_CHANGE_PAUSE,
  LANES_CHANGE_RESUME,
  LANES_CHANGE_TAKE_OVER,
  LANES_CHANGE_HAND_BACK,
  LANES_CHANGE_LOSE_PERSON, /* the window that had taken over is gone */
} LanesChange;

/* Applies @change to @state, or says why it cannot be made and leaves @state as it was. */
gboolean lanes_state_apply (LanesState *state, LanesChange change, GError **error);

/* Ended or failed. */
gboolean lanes_phase_is_over (LanesPhase phase);

/* What a new daemon finds of a lane. */
typedef struct
{
  LanesState state; /* this and the next three are as they were recorded */
  LanesParking parking;
  LanesParking parking_wish; /* the parking that was under way */
  gboolean must_start;       /* it had never run, or was to start again from a save */
  gboolean is_stale;         /* the record may lack the last changes */
  gboolean has_processes;
} LanesRemains;

/* Decides how such a lane goes on. Returns whether it has lost its running programs. */
gboolean lanes_state_adopt (const LanesRemains *remains, LanesState *state, LanesParking *parking);
