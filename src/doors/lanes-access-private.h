/* What LanesAccess shares with the fleet tools. */
#pragma once

#include "lanes-access.h"
#include "lanes-parameters.h"
#include "lanes-source.h"

struct _LanesAccess
{
  GObject parent_instance;
  LanesFleet *fleet; /* these two are NULL for a given lane */
  LanesOptions *options;
  LanesSource *source; /* the one lane of which the client gets forks, or NULL */
  guint max_lanes;
  char *client_name;
  LanesWorkers workers; /* zeroed if the client may start no tasks */
  GPtrArray *sessions;  /* one for each lane */
  LanesLock making;
  GCancellable *closed;
};

/* Makes a lane called @name, which may be NULL, and returns its session. Hold the `making` lock. */
LANES_SUSPENDS LanesSession *
lanes_access_add_lane (LanesAccess *self, const char *name, GError **error);

/* The same, with one of the workers set to do @text there. The lane stays when the task ends. */
LANES_SUSPENDS LanesSession *
lanes_access_add_task (LanesAccess *self, const char *name, const char *text, GError **error);

/* Among the client's own lanes only. */
LanesSession *lanes_access_find_session (LanesAccess *self, const char *lane_name, GError **error);

typedef struct
{
  const char *name;
  const char *description;
  const LanesParameter *parameters;
  gboolean (*run) (LanesAccess *access, JsonObject *arguments, LanesResult *result, GError **error);
} LanesFleetTool;

/* Ends with a row whose name is NULL. */
extern const LanesFleetTool lanes_fleet_tools[];
extern const LanesParameter lanes_lane_parameter[];
