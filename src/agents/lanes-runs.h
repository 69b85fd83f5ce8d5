/* The daemon's runs, as a GListModel of LanesRun, oldest first, and the steering of their agents.
 *
 * An @environment is that of the command that asked.
 */
#pragma once

#include "lanes-run.h"

#define LANES_TYPE_RUNS (lanes_runs_get_type ())
G_DECLARE_FINAL_TYPE (LanesRuns, lanes_runs, LANES, RUNS, GObject)

/* The door of @opener must outlive it. */
LanesRuns *lanes_runs_new (LanesFleet *fleet, const LanesPortOpener *opener);
LanesFleet *lanes_runs_get_fleet (LanesRuns *self);

/* Each gives a reference to a run that has started. The first takes @plan. */
LANES_SUSPENDS LanesRun *lanes_runs_start (LanesRuns *self,
                                           LanesRunPlan *plan,
                                           LanesRunKind kind,
                                           GStrv environment,
                                           GError **error);
LANES_SUSPENDS LanesRun *lanes_runs_continue (LanesRuns *self,
                                              const char *id,
                                              const char *out,
                                              gboolean redo_uncertain,
                                              GStrv environment,
                                              GError **error);

/* The run with a @task of that lane name: the one that is at work on it, or else the newest. */
LanesRun *lanes_runs_find_lane (LanesRuns *self, const char *lane_name, LanesTask **task);

/* Closes every run. It comes before the fleet closes, so that tasks end as interrupted. */
LANES_SUSPENDS void lanes_runs_close (LanesRuns *self);

/* The same for those only that the next daemon could not take up. */
LANES_SUSPENDS void lanes_runs_leave (LanesRuns *self);

/* Resumes the runs of adopted lanes that no command had followed, if their agents need nothing from
 * an environment. The other lanes say how to continue theirs. */
LANES_SUSPENDS void lanes_runs_recover (LanesRuns *self);

/* Also reaches an agent that is in no run, with the result of its next tool call. */
gboolean lanes_runs_say (LanesRuns *self, const char *lane_name, const char *text, GError **error);
LANES_SUSPENDS gboolean lanes_runs_stop_task (LanesRuns *self,
                                              const char *lane_name,
                                              GError **error);
LANES_SUSPENDS gboolean lanes_runs_retry_task (LanesRuns *self,
                                               const char *lane_name,
                                               GStrv environment,
                                               GError **error);
