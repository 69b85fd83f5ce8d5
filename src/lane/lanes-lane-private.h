/* What the files of LanesLane, and the fleet, share. */
#pragma once

#include "lanes-takeover.h"

/* What a lane is made from. The lane owns each. */
typedef struct
{
  char *id;
  LanesOptions *options; /* with a name */
  LanesPlan *plan;
  LanesBackend *backend;
  LanesAuthority *authority;
  LanesApprovals *approvals;
  LanesJournal *journal;
  LanesGate *gate;
} LanesLaneParts;

struct _LanesLane
{
  GObject parent_instance;

  LanesLaneParts parts;
  char *token;
  LanesProxy *proxy;
  LanesScreen *screen;
  LanesLink *link; /* NULL while the wire is down */
  LanesTakeover *takeover;

  LanesLaneStatus status;
  GPtrArray *messages;
  LanesCondition changed;
  LanesLock input_lock;
  GCancellable *life; /* cancelled when the lane is over */
  GCancellable *turn; /* cancelled, and replaced, at each takeover */
  gboolean has_display;
  gboolean frozen;
  gboolean stands_still;   /* frozen, and the backend said that it worked */
  gboolean setup_is_stale; /* the guest has yet to hear of a change of policy */
  gboolean holds_memory;   /* from admission until the backend has destroyed it */
};

void lanes_lane_parts_clear (LanesLaneParts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LanesLaneParts, lanes_lane_parts_clear)

/* Empties @parts. */
LanesLane *lanes_lane_new (LanesLaneParts *parts);

void lanes_lane_emit_changed (LanesLane *self);

/* Shows @text on the lane and puts it in the history and before the agent. */
void lanes_lane_report (LanesLane *self, const char *text);

/* Makes @change and all that must follow from it at once. @reason is for LANES_CHANGE_FAIL. */
gboolean
lanes_lane_change (LanesLane *self, LanesChange change, const char *reason, GError **error);

/* Holds the screen's input back from the moment of a pause until the lane has thawed. */
void lanes_lane_update_screen (LanesLane *self);

/* Running, thawed and connected. */
gboolean lanes_lane_is_ready (LanesLane *self);

/* Starts the lane, and looks after it until it is over. */
void lanes_lane_admit (LanesLane *self);

/* Lets no more of the person's input through. */
void lanes_takeover_end (LanesTakeover *self);
