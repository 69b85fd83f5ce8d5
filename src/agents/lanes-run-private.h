/* What the files of LanesRun share. */
#pragma once

#include "lanes-run.h"

struct _LanesRun
{
  GObject parent_instance;
  LanesFleet *fleet;
  LanesRunPlan *plan;
  LanesRunKind kind;
  char *id;
  LanesRunStatus status;
  GPtrArray *tasks;
  GHashTable *agents;  /* by name */
  GHashTable *sources; /* by the option "from"; emptied when the run ends */
  GStrv environment;
  LanesGrants *grants;

  GQueue waiting;   /* tasks without a lane yet */
  GHashTable *busy; /* tasks that have left that queue and are not wound up */
  guint holds;      /* jobs that keep the run active */
  gboolean feeding;
  gboolean is_attached;
  GHashTable *settled; /* tasks that had ended when the run was loaded */
  LanesCondition changed;
  LanesLock saving;
  guint unwritten_results;
};

/* The options of @task's lane, with the run's environment for its secrets. */
LanesOptions *lanes_run_dup_options (LanesRun *self, LanesTask *task, GError **error);
