/* What a person asks of a run: the tasks, the agent, its limits and the lanes' options.
 *
 * Clients send a plan to the daemon as JSON, and the daemon stores it in that form. It never holds
 * a key: those travel beside it, in the environment.
 */
#pragma once

#include "lanes-options.h"

#define LANES_MAX_TASK_BYTES (64 * 1024)

typedef struct
{
  char *text;
  GStrv cells;   /* its input row, one for each of the plan's columns */
  GStrv options; /* names and values in turn: lane options for this task alone */
  char *agent;   /* NULL: the plan's */
} LanesPlannedTask;

typedef struct
{
  char *agent;         /* such as "anthropic:MODEL" or "script:FILE" */
  char *base_url;      /* NULL: the provider's own */
  char *folder;        /* where the person was; relative paths start here */
  char *out;           /* NULL, or the absolute path of the folder for results and downloads */
  gboolean keep;       /* lanes stay when their tasks end */
  gboolean unattended; /* every question to the person is a denial */
  guint grid;          /* the model points on a grid of this size; 0: in pixels */
  guint max_steps;     /* 0: what suits the agent */
  guint max_seconds;   /* for these two, 0: no limit */
  guint64 max_tokens;
  LanesOptions *options;
  GStrv columns;
  GPtrArray *tasks; /* LanesPlannedTask */
} LanesRunPlan;

/* With the default limits and this process's working folder, and no agent or task yet. */
LanesRunPlan *lanes_run_plan_new (void);
void lanes_run_plan_free (LanesRunPlan *self);

/* @cells may be NULL in a plan whose only column is "task". The plan owns the task. */
LanesPlannedTask *lanes_run_plan_add_task (LanesRunPlan *self, const char *text, GStrv cells);
void lanes_planned_task_add_option (LanesPlannedTask *task, const char *name, const char *value);

/* The options of the lane for @task. */
LanesOptions *
lanes_run_plan_dup_options (const LanesRunPlan *self, const LanesPlannedTask *task, GError **error);

/* @text with {task} and each {column} replaced by @task's own. Other braces stay as they are. */
char *
lanes_run_plan_fill (const LanesRunPlan *self, const LanesPlannedTask *task, const char *text);

char *lanes_run_plan_to_json (const LanesRunPlan *self);
LanesRunPlan *lanes_run_plan_new_from_json (const char *json, GError **error);

/* This process's environment as D-Bus can carry it: without what is not UTF-8. */
GStrv lanes_run_plan_dup_environment (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesRunPlan, lanes_run_plan_free)
