#include "config.h"

#include "lanes-event-store.h"

#include <glib/gi18n.h>
#include <sqlite3.h>

#include "lanes-error.h"
#include "lanes-history-types.h"
#include "lanes-model.h"
#include "lanes-units.h"

#define FORMAT_VERSION 1
#define BUSY_TIMEOUT_MS 5000

/* With a write-ahead log at this level, a commit survives a crash of the daemon without waiting
 * for the disk. A power cut may lose the last commits, and never damages the file. */
static const char settings[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;";

static const char schema[] =
    "BEGIN;"
    "CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL,"
    "  lane_id TEXT NOT NULL, lane TEXT NOT NULL, type TEXT NOT NULL, summary TEXT NOT NULL,"
    "  details TEXT NOT NULL);"
    "CREATE INDEX events_by_lane_id ON events (lane_id);"
    "CREATE INDEX events_by_lane ON events (lane);"
    "PRAGMA user_version = " G_STRINGIFY (FORMAT_VERSION) ";"
                                                          "COMMIT;";

#define EVENTS_OF_LANE                                                                             \
  "SELECT id, time, lane, type, summary, details, lane_id FROM events "                            \
  "WHERE lane_id = ifnull("                                                                        \
  "(SELECT lane_id FROM events WHERE lane = ?1 ORDER BY id DESC LIMIT 1), ?1) "                    \
  "AND id > ?2 ORDER BY id"

struct _LanesEventStore
{
  sqlite3 *database;
  sqlite3_stmt *insert;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

static gboolean
fail (LanesEventStore *self, GError **error)
{
  return lanes_fail (
      error, LANES_ERROR_FAILED,
      _ ("The history in %s cannot be used: %s. Free some disk space, or move the file away."),
      sqlite3_db_filename (self->database, "main"), sqlite3_errmsg (self->database));
}

static gboolean
execute (LanesEventStore *self, const char *sql, GError **error)
{
  return sqlite3_exec (self->database, sql, NULL, NULL, NULL) == SQLITE_OK || fail (self, error);
}

static gboolean
prepare (LanesEventStore *self, const char *sql, sqlite3_stmt **statement, GError **error)
{
  return sqlite3_prepare_v2 (self->database, sql, -1, statement, NULL) == SQLITE_OK ||
         fail (self, error);
}

static gboolean
read_version (LanesEventStore *self, int *version, GError **error)
{
  g_autoptr (sqlite3_stmt) query = NULL;

  if (!prepare (self, "PRAGMA user_version", &query, error))
    return FALSE;
  if (sqlite3_step (query) != SQLITE_ROW)
    return fail (self, error);
  *version = sqlite3_column_int (query, 0);
  return TRUE;
}

LanesEventStore *
lanes_event_store_open (const char *path, GError **error)
{
  g_autoptr (LanesEventStore) self = g_new0 (LanesEventStore, 1);
  int version = 0;

  if (sqlite3_open (path, &self->database) != SQLITE_OK)
    {
      lanes_fail (error, LANES_ERROR_FAILED, _ ("Could not open the history in %s: %s."), path,
                  sqlite3_errmsg (self->database));
      return NULL;
    }
  sqlite3_busy_timeout (self->database, BUSY_TIMEOUT_MS);

  if (!read_version (self, &version, error))
    return NULL;
  if (version > FORMAT_VERSION)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                  _ ("The history in %s was written by a newer Lanes. Upgrade Lanes to use it."),
                  path);
      return NULL;
    }

  if (!execute (self, settings, error) || (version == 0 && !execute (self, schema, error)) ||
      !prepare (self, "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)", &self->insert, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
lanes_event_store_free (LanesEventStore *self)
{
  sqlite3_finalize (self->insert);
  sqlite3_close (self->database);
  g_free (self);
}

static gboolean
insert (LanesEventStore *self, const LanesEvent *event, GError **error)
{
  const char *texts[] = { event->lane_id, event->lane_name,
                          lanes_enum_to_nick (LANES_TYPE_EVENT_TYPE, (int) event->type),
                          event->summary, event->details };
  gboolean inserted;

  sqlite3_bind_int64 (self->insert, 1, event->time);
  for (int i = 0; i < (int) G_N_ELEMENTS (texts); i++)
    sqlite3_bind_text (self->insert, i + 2, texts[i], -1, SQLITE_STATIC);
  inserted = sqlite3_step (self->insert) == SQLITE_DONE || fail (self, error);
  sqlite3_reset (self->insert);
  return inserted;
}

gboolean
lanes_event_store_append (LanesEventStore *self, GPtrArray *events, GError **error)
{
  gboolean ok = execute (self, "BEGIN IMMEDIATE", error);

  for (guint i = 0; ok && i < events->len; i++)
    ok = insert (self, events->pdata[i], error);
  if (ok && execute (self, "COMMIT", error))
    return TRUE;

  execute (self, "ROLLBACK", NULL);
  return FALSE;
}

static const char *
column_text (sqlite3_stmt *row, int column)
{
  return (const char *) sqlite3_column_text (row, column);
}

static void
add_detail (JsonObject *details, const char *name, JsonNode *value, gpointer event)
{
  if (!json_object_has_member (event, name))
    json_object_set_member (event, name, json_node_copy (value));
}

static char *
print_row (sqlite3_stmt *row)
{
  g_autoptr (JsonObject) event = json_object_new ();
  g_autoptr (JsonObject) details = lanes_json_parse_object (column_text (row, 5), -1, NULL);
  g_autofree char *time = lanes_time_format (sqlite3_column_int64 (row, 1));

  json_object_set_int_member (event, "id", sqlite3_column_int64 (row, 0));
  lanes_json_set_text (event, "time", time);
  lanes_json_set_text (event, "lane", column_text (row, 2));
  lanes_json_set_text (event, "lane_id", column_text (row, 6));
  lanes_json_set_text (event, "type", column_text (row, 3));
  lanes_json_set_text (event, "summary", column_text (row, 4));
  if (details != NULL)
    json_object_foreach_member (details, add_detail, event);
  return lanes_json_print_object (event);
}

GStrv
lanes_event_store_read (LanesEventStore *self,
                        const char *lane_name,
                        gint64 after,
                        guint limit,
                        GError **error)
{
  const char *sql = after < 0 ? "SELECT * FROM (" EVENTS_OF_LANE " DESC LIMIT ?3) ORDER BY id"
                              : EVENTS_OF_LANE " LIMIT ?3";
  g_autoptr (GPtrArray) events = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (sqlite3_stmt) query = NULL;
  int status;

  if (!prepare (self, sql, &query, error))
    return NULL;
  sqlite3_bind_text (query, 1, lane_name, -1, SQLITE_STATIC);
  sqlite3_bind_int64 (query, 2, after);
  sqlite3_bind_int64 (query, 3, limit);

  while ((status = sqlite3_step (query)) == SQLITE_ROW)
    g_ptr_array_add (events, print_row (query));
  if (status != SQLITE_DONE)
    {
      fail (self, error);
      return NULL;
    }

  g_ptr_array_add (events, NULL);
  return (GStrv) g_ptr_array_free (g_steal_pointer (&events), FALSE);
}
