/* One lane: its state, and the gate, proxy, screen and guest that belong to it.
 *
 * The fleet makes lanes and owns them. Others may keep a reference to one that is over.
 *
 * Signals:
 *   "changed" ()              anything in the status, or in what the lane waits for
 *   "clicked" (int x, int y)  the agent pressed a button
 *   "called" (const char *tool, JsonObject *arguments, const LanesResult *)
 *                             a session has finished a tool call
 */
#pragma once

#include "lanes-backend.h"
#include "lanes-condition.h"
#include "lanes-link.h"
#include "lanes-proxy.h"
#include "lanes-screen.h"
#include "lanes-state.h"

typedef struct
{
  LanesState state;
  char *reason; /* what it waits for, or what went wrong */
  guint queue_position;
  guint64 memory_used;
  guint64 memory_reserved;
  guint64 memory_offered; /* 0, or what might do for it, after it ran out */
  char *agent;            /* who drives it, in words for the person */
  char *task;
  char *activity;
  char *result;
  char *transcript; /* its last commands and their output, if it has no screen */
  gboolean agent_ran_code;
  LanesPoint pointer;
  guint interruptions;       /* how often it was paused, or the link to its host went down */
  guint takeovers;           /* how many there have been */
  gboolean awaits_hand_back; /* the agent has not had control since the last */
  LanesParking parking;      /* from when it is parked until it runs again */
  gboolean offers_cold_boot; /* its saved memory did not restore */
  gboolean disconnected;     /* it runs, but its wire or its screen is being opened again */
} LanesLaneStatus;

typedef enum
{
  LANES_LABEL_AGENT,
  LANES_LABEL_TASK,
  LANES_LABEL_ACTIVITY,
  LANES_LABEL_RESULT,
  LANES_LABEL_REASON,
  LANES_LABEL_TRANSCRIPT,
} LanesLabel;

#define LANES_TYPE_LANE (lanes_lane_get_type ())
G_DECLARE_FINAL_TYPE (LanesLane, lanes_lane, LANES, LANE, GObject)

/* The lane owns what these return. */
const char *lanes_lane_get_id (LanesLane *self);
const char *lanes_lane_get_name (LanesLane *self);
const char *lanes_lane_get_token (LanesLane *self); /* its key to the agent door */
const LanesOptions *lanes_lane_get_options (LanesLane *self);
const LanesPlan *lanes_lane_get_plan (LanesLane *self);
const LanesLaneStatus *lanes_lane_get_status (LanesLane *self);
LanesBackend *lanes_lane_get_backend (LanesLane *self);
LanesJournal *lanes_lane_get_journal (LanesLane *self);
LanesGate *lanes_lane_get_gate (LanesLane *self);
LanesProxy *lanes_lane_get_proxy (LanesLane *self);
LanesScreen *lanes_lane_get_screen (LanesLane *self);

/* Short translated notes on what is weaker or slower than usual, the gravest first. */
GStrv lanes_lane_dup_caveats (LanesLane *self);

/* Known once the lane runs. */
gboolean lanes_lane_has_display (LanesLane *self);
gboolean lanes_lane_is_over (LanesLane *self);

/* Whether a question of the lane's is waiting for the person. */
gboolean lanes_lane_is_asking (LanesLane *self);

/* Sets a text of the status. @text may be hostile, or NULL. */
void lanes_lane_set_label (LanesLane *self, LanesLabel label, const char *text);
void lanes_lane_show_pointer (LanesLane *self, LanesPoint point, gboolean clicked);
void lanes_lane_mark_agent_ran_code (LanesLane *self);

/* Leaves a sentence for the agent, which gets it with the result of its next call. */
void lanes_lane_tell_agent (LanesLane *self, const char *text);
GStrv lanes_lane_take_messages (LanesLane *self);

/* As lanes_deadline_new(), but its time does not run while the link to the lane's host is down. */
GCancellable *lanes_lane_new_deadline (LanesLane *self, GCancellable *parent, gint64 milliseconds);

/* Waits for the next "changed". Fails once the lane is over, with the reason. */
LANES_SUSPENDS gboolean lanes_lane_wait_for_change (LanesLane *self,
                                                    GCancellable *cancellable,
                                                    GError **error);

/* Waits until the lane runs and is not paused, waking it if it is parked, and gives a reference to
 * the link to its guest. It is LANES_ERROR_UNAVAILABLE if the lane has none. An agent's action
 * needs a turn first. */
LANES_SUSPENDS LanesLink *
lanes_lane_dup_link (LanesLane *self, GCancellable *cancellable, GError **error);

/* Types exactly @text, after all input so far: through the guest, or else by keys. */
LANES_SUSPENDS gboolean lanes_lane_type (LanesLane *self,
                                         const char *text,
                                         GCancellable *cancellable,
                                         GError **error);

/* Waits until the lane runs and the agent has control, waking it if it is parked. The turn that it
 * returns is a use of the lane. It is cancelled with @cancellable, when a person takes over, and
 * when the lane is parked, started again or over. */
LANES_SUSPENDS GCancellable *
lanes_lane_wait_for_turn (LanesLane *self, GCancellable *cancellable, GError **error);

/* Held while one action sends input, so that two clients' gestures never mix. */
LANES_SUSPENDS LanesLock *
lanes_lane_lock_input (LanesLane *self, GCancellable *cancellable, GError **error);

/* Each takes effect at once, and returns when the lane is also frozen or thawed. */
LANES_SUSPENDS gboolean lanes_lane_pause (LanesLane *self, GError **error);
LANES_SUSPENDS gboolean lanes_lane_resume (LanesLane *self, GError **error);

/* Parks a running lane, and returns once it is parked. Calls under way are cut short.
 * LANES_KEEP_MEMORY loses nothing, so a lane that cannot be saved is only frozen and stays in
 * memory: see the status. If this fails, the lane runs on. */
LANES_SUSPENDS gboolean lanes_lane_park (LanesLane *self, LanesKeep keep, GError **error);

/* Returns once a parked lane has queued for the budget and runs again; at once for any other.
 * LANES_KEEP_FILES gives up its saved memory. If this fails, the lane is still parked. */
LANES_SUSPENDS gboolean lanes_lane_wake (LanesLane *self,
                                         LanesKeep keep,
                                         GCancellable *cancellable,
                                         GError **error);

/* Throws away all that is in a running or parked lane, and returns once it runs as a copy of @save.
 * It keeps its name, token, gate and history. */
LANES_SUSPENDS gboolean lanes_lane_restart_from (LanesLane *self,
                                                 const char *save,
                                                 GCancellable *cancellable,
                                                 GError **error);

/* While a use is held the lane is not idle. `g_autoptr (LanesLaneUse)` ends it. */
typedef struct _LanesLaneUse LanesLaneUse;
LanesLaneUse *lanes_lane_use (LanesLane *self);
void lanes_lane_use_end (LanesLaneUse *use);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesLaneUse, lanes_lane_use_end)

/* The monotonic time since which nobody has used the lane; now, if it is in use, taken over,
 * asking or not running. */
gint64 lanes_lane_get_idle_since (LanesLane *self);

/* Whether parking it unasked would free its memory, lose nothing and cut nothing short. */
gboolean lanes_lane_can_park_itself (LanesLane *self);

/* Stops the lane and returns once its memory is back. It stays in the fleet, with its last frame.
 */
LANES_SUSPENDS void lanes_lane_end (LanesLane *self);
