/* The history's SQLite file. Every call blocks, and only one thread may use a store at a time. */
#pragma once

#include "lanes-history.h"

typedef struct _LanesEventStore LanesEventStore;

struct _LanesEvent
{
  gint64 id; /* 0 until it is stored; for the store's thread alone */
  gint64 time;
  char *lane_id;
  char *lane_name;
  LanesEventType type;
  char *summary;
  char *details; /* a JSON object */
  gint64 frame;  /* 0 for none */
  gboolean has_mark;
};

/* A frame that an event gets after it was written. */
typedef struct
{
  LanesEvent *event;
  gint64 frame;
} LanesAmendment;

/* Brings a file of an older format up to date, wholly or not at all. One that is found to be
 * damaged, now or later, is renamed to PATH.damaged-TIME, and a new one begins. */
LanesEventStore *lanes_event_store_open (const char *path, GError **error);
void lanes_event_store_free (LanesEventStore *self);

/* Commits all of @events, LanesEvent each, and then of @amendments, or nothing. */
gboolean lanes_event_store_append (LanesEventStore *self,
                                   GPtrArray *events,
                                   GArray *amendments,
                                   GError **error);

/* What the file takes on the disk, with its log. */
guint64 lanes_event_store_measure (LanesEventStore *self);

/* Drops the oldest few events, and gives their room back to the file system. A lane that has more
 * than half of all loses its own, so that it cannot push out the others'. Fails if none is left. */
gboolean lanes_event_store_drop_oldest (LanesEventStore *self, GError **error);

gboolean lanes_event_store_get_limit (LanesEventStore *self, guint64 *bytes, GError **error);
gboolean lanes_event_store_set_limit (LanesEventStore *self, guint64 bytes, GError **error);

/* In lanes-event-queries.c. See lanes_history_read() and the functions that follow it. */
GStrv lanes_event_store_read (LanesEventStore *self,
                              const char *lane_name,
                              gint64 after,
                              guint limit,
                              GError **error);
GStrv lanes_event_store_read_outline (LanesEventStore *self,
                                      const char *lane_id,
                                      LanesNumbering numbering,
                                      gint64 first,
                                      guint limit,
                                      GError **error);
GStrv lanes_event_store_list_lanes (LanesEventStore *self,
                                    const char *lane_name,
                                    guint limit,
                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesEventStore, lanes_event_store_free)
