/* What works on a run's tasks: a model, a script, a command on the host or one in the lane.
 *
 * One agent serves all of a run's tasks at once, so it keeps nothing about any one of them. A new
 * kind is a subclass and a row in lanes-agent.c.
 */
#pragma once

#include "lanes-task.h"

/* How a program on the host reaches one lane. The agent door, which is above us, provides it. */
typedef struct
{
  /* LANES_URL and the like, as NAME=VALUE. */
  GStrv (*open_port) (GObject *door, LanesLane *lane, GError **error);
  GObject *door;
} LanesPortOpener;

typedef struct
{
  const char *kind;     /* what comes before the colon */
  const char *argument; /* and after it */
  const LanesRunPlan *plan;
  GStrv environment; /* of the command that asked */
  const LanesPortOpener *opener;
} LanesAgentSetup;

typedef enum
{
  LANES_HEARS_NOTHING,
  LANES_HEARS_IN_RESULTS, /* with the result of its next tool call */
  LANES_HEARS_AS_USER,    /* through lanes_task_take_messages() */
} LanesHearing;

#define LANES_TYPE_AGENT (lanes_agent_get_type ())
G_DECLARE_DERIVABLE_TYPE (LanesAgent, lanes_agent, LANES, AGENT, GObject)

struct _LanesAgentClass
{
  GObjectClass parent_class;

  LanesHearing hearing; /* how it gets the person's messages */
  gboolean can_resume;  /* after a crash, from lanes_task_get_past() */

  /* Checks all that can be checked before a lane starts, and gives its name for the person. */
  LANES_SUSPENDS char *(*set_up) (LanesAgent *self, const LanesAgentSetup *setup, GError **error);

  /* Optional: gives a lane what it needs before it starts. */
  gboolean (*equip) (LanesAgent *self, LanesLane *lane, GError **error);

  /* Does @task, whose lane runs, and gives the answer. The error's code is the task's outcome. */
  LANES_SUSPENDS char *(*work) (LanesAgent *self, LanesTask *task, GError **error);
};

/* @name is as the person writes it, such as "anthropic:MODEL". */
LANES_SUSPENDS LanesAgent *lanes_agent_new (const char *name,
                                            const LanesRunPlan *plan,
                                            GStrv environment,
                                            const LanesPortOpener *opener,
                                            GError **error);

const char *lanes_agent_get_label (LanesAgent *self);
LanesHearing lanes_agent_get_hearing (LanesAgent *self);
gboolean lanes_agent_can_resume (LanesAgent *self);
gboolean lanes_agent_equip (LanesAgent *self, LanesLane *lane, GError **error);
LANES_SUSPENDS char *lanes_agent_work (LanesAgent *self, LanesTask *task, GError **error);

/* For subclasses: fails with @result's text, as its outcome says. Returns FALSE. */
gboolean lanes_agent_fail_with_result (const LanesResult *result, GError **error);

/* For subclasses: a program's answer is its output, if it succeeded. */
char *lanes_agent_read_exit (int exit_code, const char *out, const char *err, GError **error);

G_DECLARE_FINAL_TYPE (LanesCommandAgent, lanes_command_agent, LANES, COMMAND_AGENT, LanesAgent)
G_DECLARE_FINAL_TYPE (LanesInsideAgent, lanes_inside_agent, LANES, INSIDE_AGENT, LanesAgent)
G_DECLARE_FINAL_TYPE (LanesModelAgent, lanes_model_agent, LANES, MODEL_AGENT, LanesAgent)
G_DECLARE_FINAL_TYPE (LanesScriptAgent, lanes_script_agent, LANES, SCRIPT_AGENT, LanesAgent)
