/* A plan at work: each task in a lane of its own, as many at once as the budget allows.
 *
 * Signals:
 *   "task-changed" (LanesTask *)
 *   "changed" ()                   anything in the status
 *   "closed" ()
 */
#pragma once

#include "lanes-agent.h"
#include "lanes-fleet.h"

typedef enum
{
  LANES_RUN_STORED,   /* it can be continued, and each lane goes with its task */
  LANES_RUN_SHOWCASE, /* nothing is stored, and ended lanes stay on show until it is closed */
} LanesRunKind;

typedef struct
{
  gint64 created;
  gboolean active;
  gboolean stopping;
  guint ended;
  guint done;
  char *problem; /* why its results could not be saved, or NULL */
} LanesRunStatus;

#define LANES_TYPE_RUN (lanes_run_get_type ())
G_DECLARE_FINAL_TYPE (LanesRun, lanes_run, LANES, RUN, GObject)

/* Takes @plan. No task is queued yet. */
LanesRun *lanes_run_new (LanesFleet *fleet, LanesRunPlan *plan, LanesRunKind kind);

/* A stored run, with no task queued. @out, if not NULL, replaces its folder for results. */
LANES_SUSPENDS LanesRun *
lanes_run_load (LanesFleet *fleet, const char *id, const char *out, GError **error);

/* Makes the agents and checks all that could stop the first lane, then stores the run. */
LANES_SUSPENDS gboolean lanes_run_prepare (LanesRun *self,
                                           GStrv environment,
                                           const LanesPortOpener *opener,
                                           GError **error);

/* The run owns what these return. */
const char *lanes_run_get_id (LanesRun *self);
const LanesRunPlan *lanes_run_get_plan (LanesRun *self);
LanesRunKind lanes_run_get_kind (LanesRun *self);
const LanesRunStatus *lanes_run_get_status (LanesRun *self);
GPtrArray *lanes_run_get_tasks (LanesRun *self);
LanesTask *lanes_run_find_task (LanesRun *self, const char *lane_name);
LanesAgent *lanes_run_get_agent (LanesRun *self, LanesTask *task);

/* Queues each task that is not done. One that had sent a write needs @redo_uncertain. */
void lanes_run_start (LanesRun *self, gboolean redo_uncertain);

/* Queues only the tasks that a crash interrupted or kept from starting. */
void lanes_run_resume (LanesRun *self);

/* A command follows it, so no later daemon resumes it by itself. */
void lanes_run_mark_attached (LanesRun *self);

/* Whether a later daemon could take up each of its tasks. */
gboolean lanes_run_can_resume (LanesRun *self);

/* Each returns once the task has ended and its lane is seen to. */
LANES_SUSPENDS void lanes_run_stop_task (LanesRun *self, LanesTask *task);
LANES_SUSPENDS void lanes_run_retry_task (LanesRun *self, LanesTask *task);

/* Stops every task, and removes their lanes even if the plan keeps lanes. */
LANES_SUSPENDS void lanes_run_stop (LanesRun *self);

/* The same, for good: a showcase's lanes go too, and the run leaves its list. */
LANES_SUSPENDS void lanes_run_close (LanesRun *self);

LANES_SUSPENDS char *lanes_run_format_results (LanesRun *self);
