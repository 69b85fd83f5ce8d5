/* One task of a run: where it stands, and what its agent is given to work with.
 *
 * The run owns its tasks. The signal "changed" () follows every change of the status.
 */
#pragma once

#include "lanes-reply.h"
#include "lanes-results.h"
#include "lanes-session.h"
#include "lanes-trail.h"

/* A spreadsheet's cell holds 32767 UTF-16 units, and a character may take two. */
#define LANES_MAX_ANSWER_CHARS 16000

typedef struct
{
  LanesTaskState state;
  char *lane_name;
  char *lane_id; /* of its last lane, or NULL */
  char *answer;  /* or why there is none */
  guint steps;
  LanesUsage usage;
  gboolean stuck;
  GStrv writes; /* of a task that ended but is not done: METHOD URL for each that it had sent */
  GStrv downloads;
} LanesTaskStatus;

#define LANES_TYPE_TASK (lanes_task_get_type ())
G_DECLARE_FINAL_TYPE (LanesTask, lanes_task, LANES, TASK, GObject)

/* The task at @index of @plan, which must outlive it. It starts out as stopped. */
LanesTask *lanes_task_new (const LanesRunPlan *plan, guint index, const char *lane_name);

/* From 1. */
guint lanes_task_get_number (LanesTask *self);

const LanesRunPlan *lanes_task_get_plan (LanesTask *self);
const LanesPlannedTask *lanes_task_get_planned (LanesTask *self);
const LanesTaskStatus *lanes_task_get_status (LanesTask *self);
gboolean lanes_task_has_ended (LanesTask *self);

/* Its last lane, also after the task has ended, or NULL. */
LanesLane *lanes_task_get_lane (LanesTask *self);

/* The status as the ledger and the clients get it. */
JsonObject *lanes_task_dup_record (LanesTask *self);
void lanes_task_restore (LanesTask *self, JsonObject *record);

/* The same as it stands in the results. The task owns it. */
LanesResultRow *lanes_task_get_row (LanesTask *self);

/* For the run, in this order. @writes and @downloads may be NULL. */
void lanes_task_enqueue (LanesTask *self);
void lanes_task_set_lane (LanesTask *self, LanesLane *lane);
void lanes_task_begin (LanesTask *self);
void lanes_task_end (LanesTask *self,
                     LanesTaskState state,
                     const char *answer,
                     GStrv writes,
                     GStrv downloads);

/* The lane, or NULL, that remains of an earlier try. */
void lanes_task_set_old_lane (LanesTask *self, LanesLane *lane);

/* Takes @trail, which may be NULL. With one that was picked up, the task goes on in its old lane.
 */
void lanes_task_set_trail (LanesTask *self, LanesTrail *trail);
LanesTrail *lanes_task_get_trail (LanesTask *self);

/* What the task had done before a crash, if it goes on from there; otherwise NULL. */
LanesPast *lanes_task_get_past (LanesTask *self);

/* For the person. */
void lanes_task_interrupt (LanesTask *self);
void lanes_task_post_message (LanesTask *self, const char *text);

/* For the agent, which stops when this fires: when the task is interrupted or out of time or
 * steps, or its lane is over. */
GCancellable *lanes_task_get_cancellable (LanesTask *self);

/* Whether that was because of a limit; @error then says which. */
gboolean lanes_task_hit_limit (LanesTask *self, GError **error);

LANES_SUSPENDS LanesResult *
lanes_task_call (LanesTask *self, const char *tool, JsonObject *arguments);

/* Counts a step that is about to be taken, unless the steps or the tokens are used up. */
gboolean lanes_task_count_step (LanesTask *self, guint default_limit, GError **error);
void lanes_task_count_tokens (LanesTask *self, const LanesUsage *usage);

/* Shows the agent's words on the tile and in the history. */
void lanes_task_report (LanesTask *self, const char *words);

gboolean lanes_task_has_messages (LanesTask *self);

/* What the person has said since the last call, or NULL. */
char *lanes_task_take_messages (LanesTask *self);
