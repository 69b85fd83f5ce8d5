/* What the files of LanesHistory and LanesJournal share. */
#pragma once

#include "lanes-condition.h"
#include "lanes-event-store.h"
#include "lanes-frame-store.h"

typedef struct _LanesBatch LanesBatch;

struct _LanesHistory
{
  GObject parent_instance;

  LanesEventStore *store;
  LanesLock store_lock;
  LanesBatch *gathering;

  /* See lanes-history-frames.c. */
  LanesFrameStore *frames;
  LanesLock frames_lock;
  GArray *unwritten;
  gsize unwritten_bytes;
  GArray *amendments; /* LanesAmendment; they wait for their frames to be written */
  gint64 last_frame;
  gint64 last_dropped_frame;
  gboolean upkeep_is_due;
  guint64 store_bytes;
  LanesHistorySize size;
};

/* An array of LanesAmendment that owns their events. */
GArray *lanes_amendments_new (void);

/* Each takes its argument, and puts it in the next commit. */
void lanes_history_add_event (LanesHistory *self, LanesEvent *event);
void lanes_history_add_amendment (LanesHistory *self, LanesAmendment amendment);

/* Waits for the commit of all that has been added. */
LANES_SUSPENDS gboolean lanes_history_wait_for_commit (LanesHistory *self, GError **error);

/* Runs @func on a thread that has the event store to itself. */
LANES_SUSPENDS gboolean lanes_history_use_store (LanesHistory *self,
                                                 LanesThreadFunc func,
                                                 gpointer data,
                                                 GError **error);

GArray *lanes_unwritten_frames_new (void);

/* The number that @picture will be stored under, or 0 if the disk is too far behind. */
gint64 lanes_history_add_frame (LanesHistory *self, const char *lane_id, GBytes *picture);
void lanes_history_give_frame (LanesHistory *self, LanesEvent *event, gint64 frame);

/* Upkeep writes the frames that wait and keeps the history within its limit: soon, or now. */
void lanes_history_plan_upkeep (LanesHistory *self);
LANES_SUSPENDS void lanes_history_keep_up (LanesHistory *self);
