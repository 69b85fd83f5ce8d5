/* The record of every action and decision, in SQLite, written off the main loop.
 *
 * A write returns once it is committed. Whoever is about to act writes first, and does not act if
 * the write failed. The daemon owns one history; each lane writes through its own journal.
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

#define LANES_TYPE_HISTORY (lanes_history_get_type ())
G_DECLARE_FINAL_TYPE (LanesHistory, lanes_history, LANES, HISTORY, GObject)

/* Signal "recorded" (const char *lane_name) follows each commit. */
LANES_SUSPENDS LanesHistory *lanes_history_open (const char *path, GError **error);

/* Returns once all earlier writes are committed. */
LANES_SUSPENDS void lanes_history_flush (LanesHistory *self);

/* Up to @limit events after the id @after, oldest first, of the newest lane called @lane_name, or
 * else of the lane with that id. A negative @after gives the last ones. Each is a JSON object with
 * id, time, lane, type, summary and its details. */
LANES_SUSPENDS GStrv lanes_history_read (LanesHistory *self,
                                         const char *lane_name,
                                         gint64 after,
                                         guint limit,
                                         GError **error);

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
