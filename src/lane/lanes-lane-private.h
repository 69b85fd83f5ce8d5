/* What the files of LanesLane, and the fleet, share. */
#pragma once

#include "lanes-lane-record.h"
#include "lanes-takeover.h"

#define LANES_ID_BYTES 6

/* What a lane is made from. The lane owns each. */
typedef struct
{
  char *id;
  LanesOptions *options; /* with a name */
  LanesPlan *plan;
  char *save;      /* what it is to start as a copy of, or NULL; cleared once it has */
  LanesLink *link; /* for one from the warm pool, which has started already; or NULL */
  LanesBackend *backend;
  LanesAuthority *authority;
  LanesApprovals *approvals;
  LanesJournal *journal;
  LanesGate *gate;
} LanesLaneParts;

/* See lanes-record.h. */
typedef struct
{
  char *id;      /* NULL while the lane keeps none */
  char *written; /* what lane.json holds, or NULL */
  gboolean is_due;
  gboolean is_stale;
  gboolean will_retry;
  LanesLock lock;
} LanesRecordKeeping;

struct _LanesLane
{
  GObject parent_instance;

  LanesLaneParts parts;
  char *token;
  LanesProxy *proxy;
  LanesScreen *screen;
  LanesLink *link; /* NULL while the wire is down */
  LanesTakeover *takeover;

  gint64 created;
  LanesTies ties;
  LanesRecordKeeping record;
  gboolean has_run;       /* it is no longer half-made */
  gboolean may_still_run; /* it seemed to have stopped when it was adopted */
  gboolean is_leaving;    /* the daemon has stopped serving */
  gboolean is_left;       /* for the next daemon */
  gboolean clock_is_stale;

  LanesLaneStatus status;
  GPtrArray *messages;
  LanesCondition changed;
  LanesLock input_lock;
  GCancellable *life;   /* cancelled when the lane is over */
  GCancellable *turn;   /* cancelled, and replaced, when calls under way must stop */
  GCancellable *stint;  /* cancelled when its processes are about to stop; NULL while it has none */
  GCancellable *outage; /* the time limit for getting its connections back, or NULL */
  LanesLock body_lock;  /* held while the backend starts, parks, saves or destroys it */
  LanesParking parking_wish; /* from lanes_lane_park() until that is done or has failed */
  GError *setback;           /* why the last parking or waking failed */
  guint n_setbacks;
  gboolean has_remains; /* the backend could not destroy it */
  gboolean wakes_cold;
  guint n_fresh_starts;
  guint64 group_bytes;  /* the size of its group's VM when that was last parked */
  guint64 screen_bytes; /* the part of its memory that is for its screen, outside the backend */
  guint n_uses;
  gint64 last_use;
  gboolean is_tended; /* from its first admission until the backend has destroyed it */
  gboolean has_display;
  gboolean out_of_reach; /* the link to its host is down */
  gboolean frozen;
  gboolean stands_still;   /* frozen, and the backend said that it worked */
  gboolean setup_is_stale; /* the guest has yet to hear of a change of policy */
  gboolean holds_memory;   /* from admission until it is on disk or destroyed */
};

void lanes_lane_parts_clear (LanesLaneParts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LanesLaneParts, lanes_lane_parts_clear)

/* Empties @parts. */
LanesLane *lanes_lane_new (LanesLaneParts *parts);

void lanes_lane_emit_changed (LanesLane *self);

/* Shows @text on the lane and puts it in the history and before the agent. */
void lanes_lane_report (LanesLane *self, const char *text);

/* Makes @change and all that must follow from it at once. @reason is for failing and parking. */
gboolean
lanes_lane_change (LanesLane *self, LanesChange change, const char *reason, GError **error);

/* Holds the screen's input back from the moment of a pause until the lane has thawed. */
void lanes_lane_update_screen (LanesLane *self);

/* Running, thawed and connected. */
gboolean lanes_lane_is_ready (LanesLane *self);

/* Paused, parked or left: nothing may pass, and the lane is to be frozen. */
gboolean lanes_lane_is_held (LanesLane *self);
void lanes_lane_update_gate (LanesLane *self);

/* Cuts short the calls under way. */
void lanes_lane_end_turn (LanesLane *self);

/* lanes-lane-life.c: starts or wakes a queued lane, and looks after it until it is over. */
void lanes_lane_admit (LanesLane *self);

/* Looks after a lane that an earlier daemon had started. */
void lanes_lane_adopt (LanesLane *self);

/* Freezes the lane and stops looking after it, with its state on record as it was. */
LANES_SUSPENDS void lanes_lane_leave (LanesLane *self);

/* Puts the lane's state in its history. */
void lanes_lane_note_state (LanesLane *self,
                            LanesEventType type,
                            const char *summary,
                            const char *reason);

/* lanes-lane-memory.c: brings its use up to date, and returns whether that had changed. */
LANES_SUSPENDS gboolean lanes_lane_measure (LanesLane *self, GCancellable *stint);
LANES_SUSPENDS void lanes_lane_keep_measuring (LanesLane *self);
void lanes_lane_heed_breaches (LanesLane *self);

/* lanes-lane-reach.c: follows what the backend says of the link to the lane's host. */
void lanes_lane_follow_reach (LanesLane *self);

/* lanes-lane-wire.c: the connections to a lane's guest and screen. */
void lanes_lane_prepare_connections (LanesLane *self);
GCancellable *lanes_lane_new_start_deadline (LanesLane *self);
gboolean lanes_lane_is_connected (LanesLane *self);
LANES_SUSPENDS gboolean lanes_lane_connect (LanesLane *self,
                                            GCancellable *cancellable,
                                            GError **error);
LANES_SUSPENDS void lanes_lane_refresh_setup (LanesLane *self);

/* Brings the frame up to date, if that takes only a moment. */
LANES_SUSPENDS void lanes_lane_take_last_look (LanesLane *self);

/* The last frame stays. */
LANES_SUSPENDS void lanes_lane_disconnect (LanesLane *self);

/* lanes-lane-park.c: waits until the lane is ready, and also the agent's if @for_agent. */
LANES_SUSPENDS gboolean lanes_lane_wait_until_ready (LanesLane *self,
                                                     gboolean for_agent,
                                                     GCancellable *cancellable,
                                                     GError **error);

/* What is kept of a lane so parked, in a sentence. */
const char *lanes_parking_describe (LanesParking parking);

/* Lets no more of the person's input through. */
void lanes_takeover_end (LanesTakeover *self);
