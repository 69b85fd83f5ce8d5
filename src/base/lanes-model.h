/* The words that the daemon and its clients share. On D-Bus and in JSON each value is its nick. */
#pragma once

#include <glib-object.h>

/* Of one lane, in one request. */
#define LANES_MAX_FORKS 100

typedef enum
{
  LANES_TIER_CONTAINER,
  LANES_TIER_MICROVM,
  LANES_TIER_VM,
} LanesTier;

typedef enum
{
  LANES_KIND_DESKTOP,
  LANES_KIND_BROWSER,
  LANES_KIND_SHELL,
} LanesKind;

typedef enum
{
  LANES_PHASE_QUEUED,
  LANES_PHASE_STARTING,
  LANES_PHASE_RUNNING,
  LANES_PHASE_PARKED,
  LANES_PHASE_ENDED,
  LANES_PHASE_FAILED,
} LanesPhase;

typedef enum
{
  LANES_CONTROL_AGENT,
  LANES_CONTROL_PAUSED,
  LANES_CONTROL_HUMAN,
} LanesControl;

/* What is kept of a parked lane. */
typedef enum
{
  LANES_PARKING_NONE,
  LANES_PARKING_SAVED,  /* everything, on disk */
  LANES_PARKING_FROZEN, /* everything, but still in memory: the best for a lane that cannot be saved
                         */
  LANES_PARKING_FILES,  /* its files; its programs start afresh */
} LanesParking;

/* What an approval is about. */
typedef enum
{
  LANES_CLASS_DESTINATION, /* a site that the policy does not allow */
  LANES_CLASS_WRITE,       /* a request that changes something and fits no closer class */
  LANES_CLASS_PURCHASE,
  LANES_CLASS_PAYMENT,
  LANES_CLASS_SEND,
  LANES_CLASS_DELETE,
  LANES_CLASS_UPLOAD,
  LANES_CLASS_RUN_DOWNLOAD, /*< nick=run_download >*/
  LANES_CLASS_SHELL,
  LANES_CLASS_REQUEST, /* the agent itself asks for leave */
  LANES_CLASS_HELP,    /* the agent asks a question */
} LanesClass;

/* How far a person's "allow" reaches. */
typedef enum
{
  LANES_SCOPE_ONCE,
  LANES_SCOPE_LANE,
  LANES_SCOPE_RUN,
} LanesScope;

/* How a tool call came out. */
typedef enum
{
  LANES_OUTCOME_DONE,
  LANES_OUTCOME_FAILED,
  LANES_OUTCOME_INVALID,
  LANES_OUTCOME_DENIED,
  LANES_OUTCOME_UNAVAILABLE,
  LANES_OUTCOME_TIMED_OUT, /*< nick=timed_out >*/
  LANES_OUTCOME_PENDING,
} LanesOutcome;

/* Where one task of a run stands. From "done" on, it has ended. */
typedef enum
{
  LANES_TASK_QUEUED,
  LANES_TASK_RUNNING,
  LANES_TASK_DONE,
  LANES_TASK_FAILED,
  LANES_TASK_DENIED,
  LANES_TASK_UNAVAILABLE,
  LANES_TASK_TIMED_OUT, /*< nick=timed_out >*/
  LANES_TASK_STOPPED,   /* interrupted before it had sent a write */
  LANES_TASK_UNCERTAIN, /* interrupted after it had sent one */
} LanesTaskState;

/* How one of the checks of `lanes doctor` came out. */
typedef enum
{
  LANES_HEALTH_OK,
  LANES_HEALTH_WARNING,
  LANES_HEALTH_ERROR,
} LanesHealth;

const char *lanes_enum_to_nick (GType type, int value);

/* The error lists the nicks that there are. */
gboolean lanes_enum_parse (GType type, const char *nick, int *value, GError **error);

/* For a nick from a newer daemon, or none. */
int lanes_enum_from_nick (GType type, const char *nick, int fallback);

#include "lanes-model-types.h"
