/* One try at one task: from its lane's start to its outcome. */
#pragma once

#include "lanes-agent.h"
#include "lanes-fleet.h"

/* Waits for @task's lane to run, lets @agent work, and ends the task. With a @run_id, the start is
 * in that run's ledger before the agent acts. @problem is set if its downloads could not be saved.
 */
LANES_SUSPENDS void lanes_attempt_run (LanesTask *task,
                                       LanesAgent *agent,
                                       LanesFleet *fleet,
                                       const char *run_id,
                                       GError **problem);

/* Ends @task without an answer: because of @error, or for NULL because it was interrupted. */
LANES_SUSPENDS void lanes_attempt_give_up (LanesTask *task, LanesFleet *fleet, const GError *error);

/* Fails, with nothing changed, if a newer Lanes was at work on the task. */
LANES_SUSPENDS gboolean lanes_attempt_check_trail (LanesTask *task,
                                                   const char *run_id,
                                                   GError **error);

/* Ends a task of the run @run_id that was at work when a daemon stopped. If it can go on in its
 * lane it is left with a past. If not, its lane goes, unless its plan keeps lanes. */
LANES_SUSPENDS void lanes_attempt_recover (LanesTask *task, LanesFleet *fleet, const char *run_id);
