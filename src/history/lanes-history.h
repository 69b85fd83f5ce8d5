/* The record of every action and decision, in SQLite, written off the main loop.
 *
 * A write returns once it is committed. Whoever is about to act writes first, and does not act if
 * the write failed. The daemon owns one history; each lane writes through its own journal.
 *
 * Frames are written later, in the background, and nothing waits for them or fails with them.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-json.h"

typedef enum
{
  LANES_EVENT_LANE,     /* a change of phase */
  LANES_EVENT_CONTROL,  /* pause, resume, takeover, hand-back */
  LANES_EVENT_ACTION,   /* a tool call that is about to act */
  LANES_EVENT_RESULT,   /* a tool call that did not succeed */
  LANES_EVENT_REQUEST,  /* the gate's verdict on a request */
  LANES_EVENT_APPROVAL, /* a question to the person */
  LANES_EVENT_DECISION, /* how that question ended */
  LANES_EVENT_POLICY,   /* a change to what a lane may do */
  LANES_EVENT_MESSAGE,  /* words to or from the agent */
  LANES_EVENT_NOTICE,   /* something that happened to the lane */
} LanesEventType;

/* Each event has a position among those of its lane, from 1. All but requests are also steps. */
typedef enum
{
  LANES_BY_POSITION,
  LANES_BY_STEP,
} LanesNumbering;

typedef struct
{
  guint64 used;
  guint64 limit;
} LanesHistorySize;

/* An event that has been written, and may yet get a frame. */
typedef struct _LanesEvent LanesEvent;

LanesEvent *lanes_event_ref (LanesEvent *self);
void lanes_event_unref (LanesEvent *self);
LanesEventType lanes_event_get_event_type (LanesEvent *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesEvent, lanes_event_unref)

#define LANES_TYPE_HISTORY (lanes_history_get_type ())
G_DECLARE_FINAL_TYPE (LanesHistory, lanes_history, LANES, HISTORY, GObject)

/* Signal "recorded" (const char *lane_name) follows each commit. */
LANES_SUSPENDS LanesHistory *lanes_history_open (const char *path, GError **error);

/* Returns once all earlier writes are committed. */
LANES_SUSPENDS void lanes_history_flush (LanesHistory *self);

/* Up to @limit events after the id @after, oldest first, of the newest lane called @lane_name, or
 * else of the lane with that id. A negative @after gives the last ones. Each is a JSON object with
 * id, time, lane, type, summary, position, step, its frames and its details. */
LANES_SUSPENDS GStrv lanes_history_read (LanesHistory *self,
                                         const char *lane_name,
                                         gint64 after,
                                         guint limit,
                                         GError **error);

/* The same from the position or step @first on, with no detail but the mark. */
LANES_SUSPENDS GStrv lanes_history_read_outline (LanesHistory *self,
                                                 const char *lane_id,
                                                 LanesNumbering numbering,
                                                 gint64 first,
                                                 guint limit,
                                                 GError **error);

/* The lanes that have events, newest first; or only the one that @lane_name stands for. Each is a
 * JSON object, as the D-Bus method ListLanes describes. */
LANES_SUSPENDS GStrv lanes_history_list_lanes (LanesHistory *self,
                                               const char *lane_name,
                                               guint limit,
                                               GError **error);

/* A PNG or a JPEG. LANES_ERROR_UNAVAILABLE if it is no longer kept. */
LANES_SUSPENDS GBytes *
lanes_history_read_frame (LanesHistory *self, const char *lane_id, gint64 frame, GError **error);

LANES_SUSPENDS LanesHistorySize lanes_history_measure (LanesHistory *self);

/* Returns once the oldest frames and events have gone to fit it. */
LANES_SUSPENDS gboolean lanes_history_set_limit (LanesHistory *self, guint64 bytes, GError **error);

/* Signal "noted" (LanesEvent *) is emitted for each event as it is made. */
#define LANES_TYPE_JOURNAL (lanes_journal_get_type ())
G_DECLARE_FINAL_TYPE (LanesJournal, lanes_journal, LANES, JOURNAL, GObject)

LanesJournal *lanes_journal_new (LanesHistory *history, const char *lane_id, const char *lane_name);
const char *lanes_journal_get_lane_name (LanesJournal *self);

/* @details may be NULL. */
LANES_SUSPENDS gboolean lanes_journal_write (LanesJournal *self,
                                             LanesEventType type,
                                             const char *summary,
                                             JsonObject *details,
                                             GError **error);

/* Writes in order without waiting: for what has happened already, or must happen regardless. */
void lanes_journal_note (LanesJournal *self,
                         LanesEventType type,
                         const char *summary,
                         JsonObject *details);

/* As lanes_journal_write(), for an event that is to get a frame. */
LANES_SUSPENDS LanesEvent *lanes_journal_write_event (LanesJournal *self,
                                                      LanesEventType type,
                                                      const char *summary,
                                                      JsonObject *details,
                                                      GError **error);

/* Makes @picture, or none for NULL, the frame of the events that follow. One that has not changed
 * is not stored again. */
void lanes_journal_set_picture (LanesJournal *self, GBytes *picture);

/* Gives that frame to an earlier @event. An action with a mark keeps the frame that it was aimed
 * at, and gets this one as its "frame_after". */
void lanes_journal_illustrate (LanesJournal *self, LanesEvent *event);
