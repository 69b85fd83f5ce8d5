/* How far one task has got, on disk, so that its agent can go on in the same lane after a crash.
 *
 * It is a file of JSON lines in the run's folder that lasts as long as the task. Each call is in it
 * before it is made, so one without an end is one whose outcome is unknown. It does not wait for
 * the disk: a power cut also takes the lane's programs, and then there is nothing to go on with.
 */
#pragma once

#include "lanes-notes.h"
#include "lanes-result.h"

/* What an earlier daemon's agent had done. */
typedef struct
{
  guint steps;
  LanesUsage usage;
  LanesNotes notes;  /* for a model */
  guint position;    /* for a script: the last mark */
  char *last_result; /* and the text that went with it; NULL if there was no mark */
  gboolean acted_since_mark;
  char *doubt; /* the digest of a call that must not simply be made again, or NULL */
} LanesPast;

typedef struct _LanesTrail LanesTrail;

/* Touches no file. */
LanesTrail *lanes_trail_new (const char *run_id, guint number);
void lanes_trail_free (LanesTrail *self);

/* Fails if a newer Lanes left the file. */
LANES_SUSPENDS gboolean lanes_trail_check_version (LanesTrail *self, GError **error);

/* Reads the trail that the task left in the lane @lane_id, and goes on from its end. FALSE if there
 * is none, or it ends where a script cannot go on. */
LANES_SUSPENDS gboolean lanes_trail_pick_up (LanesTrail *self, const char *lane_id);

/* NULL unless it was picked up. The trail owns it. */
LanesPast *lanes_trail_get_past (LanesTrail *self);

/* Starts the file, unless it was picked up. */
LANES_SUSPENDS gboolean lanes_trail_begin (LanesTrail *self, const char *lane_id, GError **error);
LANES_SUSPENDS void lanes_trail_erase (LanesTrail *self);

/* Fails if the call must not be made: it could not be written, or it is the one in doubt. */
LANES_SUSPENDS gboolean lanes_trail_begin_call (LanesTrail *self,
                                                const char *tool,
                                                JsonObject *arguments,
                                                guint steps,
                                                const LanesUsage *usage,
                                                GError **error);
LANES_SUSPENDS void
lanes_trail_end_call (LanesTrail *self, const char *tool, const LanesResult *result);

/* A place from which a script can go on. */
LANES_SUSPENDS void lanes_trail_mark (LanesTrail *self, guint position, const char *last_result);

/* What the agent wrote, or the person said. It goes to disk with the next call. */
void lanes_trail_quote (LanesTrail *self, gboolean from_person, const char *words);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesTrail, lanes_trail_free)
