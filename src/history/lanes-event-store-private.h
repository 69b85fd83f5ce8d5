/* What the files of LanesEventStore share. */
#pragma once

#include <sqlite3.h>

#include "lanes-event-store.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

/* Sets @error from SQLite's last, and returns FALSE. */
gboolean lanes_event_store_fail (LanesEventStore *self, GError **error);
sqlite3_stmt *lanes_event_store_prepare (LanesEventStore *self, const char *sql, GError **error);
