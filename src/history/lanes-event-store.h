/* The history's SQLite file. Every call blocks, and only one thread may use a store at a time. */
#pragma once

#include "lanes-history.h"

typedef struct _LanesEventStore LanesEventStore;

typedef struct
{
  gint64 time;
  char *lane_id;
  char *lane_name;
  LanesEventType type;
  char *summary;
  char *details; /* a JSON object */
} LanesEvent;

LanesEventStore *lanes_event_store_open (const char *path, GError **error);
void lanes_event_store_free (LanesEventStore *self);

/* Commits all of @events, LanesEvent each, or none. */
gboolean lanes_event_store_append (LanesEventStore *self, GPtrArray *events, GError **error);

/* See lanes_history_read(). */
GStrv lanes_event_store_read (LanesEventStore *self,
                              const char *lane_name,
                              gint64 after,
                              guint limit,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesEventStore, lanes_event_store_free)
