#include "config.h"

#include "lanes-event-store-private.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "lanes-error.h"
#include "lanes-history-types.h"
#include "lanes-model.h"

#define BUSY_TIMEOUT_MS 5000

/* With a write-ahead log at this level, a commit survives a crash of the daemon without waiting
 * for the disk. A power cut may lose the last commits, and never damages the file. */
static const char settings[] = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                               "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512;";

/* clang-format off */

/* Roughly, with its indexes. */
#define SIZE_OF(row) "(length(CAST (" row ".details || " row ".summary AS BLOB)) + 200)"

/* The nth takes a file from version n to version n + 1. */
static const char *const migrations[] = {
  "CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL,"
  "  lane_id TEXT NOT NULL, lane TEXT NOT NULL, type TEXT NOT NULL, summary TEXT NOT NULL,"
  "  details TEXT NOT NULL);"
  "CREATE INDEX events_by_lane_id ON events (lane_id);"
  "CREATE INDEX events_by_lane ON events (lane);",

  /* A lane's events and steps are numbered, so that any page of them is found without counting.
   * The first limit is 2 GB, or more if that would cost an older file its events. */
  "ALTER TABLE events ADD position INTEGER;"
  "ALTER TABLE events ADD step INTEGER;"
  "ALTER TABLE events ADD frame INTEGER;"
  "ALTER TABLE events ADD frame_after INTEGER;"
  "UPDATE events SET position = counted.position, step = counted.step FROM ("
  "  SELECT id, count(*) OVER so_far AS position, sum(type != 'request') OVER so_far AS step"
  "  FROM events WINDOW so_far AS (PARTITION BY lane_id ORDER BY id)"
  ") AS counted WHERE events.id = counted.id;"
  "CREATE INDEX events_by_position ON events (lane_id, position);"
  "CREATE INDEX events_by_step ON events (lane_id, step) WHERE type != 'request';"
  "CREATE TABLE lanes (id TEXT NOT NULL UNIQUE, bytes INTEGER NOT NULL);"
  "INSERT INTO lanes SELECT lane_id, sum(" SIZE_OF ("events") ") FROM events"
  "  GROUP BY lane_id ORDER BY min(id);"
  "CREATE TRIGGER count_in AFTER INSERT ON events BEGIN"
  "  INSERT INTO lanes VALUES (new.lane_id, " SIZE_OF ("new") ")"
  "  ON CONFLICT (id) DO UPDATE SET bytes = bytes + excluded.bytes; END;"
  "CREATE TRIGGER count_out AFTER DELETE ON events BEGIN"
  "  UPDATE lanes SET bytes = bytes - " SIZE_OF ("old") " WHERE id = old.lane_id;"
  "  DELETE FROM lanes WHERE id = old.lane_id AND bytes <= 0; END;"
  "CREATE TABLE settings (limit_bytes INTEGER NOT NULL);"
  "INSERT INTO settings SELECT max(2 << 30, 4 * page_count * page_size)"
  "  FROM pragma_page_count, pragma_page_size;",
};

#define LAST_OF_LANE(column) \
  "ifnull((SELECT " column " FROM events WHERE lane_id = ?2 ORDER BY id DESC LIMIT 1), 0)"

static const char insert_sql[] =
  "INSERT INTO events VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, " LAST_OF_LANE ("position") " + 1, "
  LAST_OF_LANE ("step") " + (?4 != 'request'), nullif(?7, 0), NULL)";

/* ?3 says that the event keeps the frame that it has, because it is marked on that one. */
static const char amend_sql[] =
  "UPDATE events SET frame = iif(?3, frame, ?2), frame_after = iif(?3, ?2, NULL) WHERE id = ?1";

#define GREEDY_LANE "(SELECT id FROM lanes WHERE 2 * bytes > (SELECT sum(bytes) FROM lanes))"

/* About a megabyte of the oldest events that meet @condition. */
#define DROP(condition) \
  "DELETE FROM events WHERE id IN (SELECT id FROM (" \
  "  SELECT id, sum(size) OVER (ORDER BY id) - size AS earlier FROM (" \
  "    SELECT id, " SIZE_OF ("events") " AS size FROM events WHERE " condition \
  "    ORDER BY id LIMIT 2000)" \
  ") WHERE earlier < 1 << 20)"

/* clang-format on */

struct _LanesEventStore
{
  sqlite3 *database;
  sqlite3_stmt *insert;
  sqlite3_stmt *amend;
  char *path;
  guint64 limit; /* as last read or set; 0 before that */
  gboolean is_damaged;
};

gboolean
lanes_event_store_fail (LanesEventStore *self, GError **error)
{
  int code = sqlite3_errcode (self->database);

  self->is_damaged |= code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  return lanes_fail (
      error, LANES_ERROR_FAILED,
      _ ("The history in %s cannot be used: %s. Free some disk space, or move the file away."),
      sqlite3_db_filename (self->database, "main"), sqlite3_errmsg (self->database));
}

static gboolean
execute (LanesEventStore *self, const char *sql, GError **error)
{
  return sqlite3_exec (self->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
         lanes_event_store_fail (self, error);
}

sqlite3_stmt *
lanes_event_store_prepare (LanesEventStore *self, const char *sql, GError **error)
{
  sqlite3_stmt *statement = NULL;

  if (sqlite3_prepare_v2 (self->database, sql, -1, &statement, NULL) != SQLITE_OK)
    lanes_event_store_fail (self, error);
  return statement;
}

static gboolean
read_number (LanesEventStore *self, const char *sql, gint64 *number, GError **error)
{
  g_autoptr (sqlite3_stmt) query = lanes_event_store_prepare (self, sql, error);

  if (query == NULL)
    return FALSE;
  if (sqlite3_step (query) != SQLITE_ROW)
    return lanes_event_store_fail (self, error);
  *number = sqlite3_column_int64 (query, 0);
  return TRUE;
}

static gboolean
finish_transaction (LanesEventStore *self, gboolean ok, GError **error)
{
  if (ok && execute (self, "COMMIT", error))
    return TRUE;
  execute (self, "ROLLBACK", NULL);
  return FALSE;
}

static gboolean
migrate (LanesEventStore *self, gsize version, GError **error)
{
  g_autofree char *stamp = g_strdup_printf ("PRAGMA user_version = %zu", G_N_ELEMENTS (migrations));
  gboolean ok = execute (self, "BEGIN IMMEDIATE", error);

  while (ok && version < G_N_ELEMENTS (migrations))
    ok = execute (self, migrations[version++], error);
  return finish_transaction (self, ok && execute (self, stamp, error), error) &&
         execute (self, "PRAGMA wal_checkpoint (TRUNCATE)", error);
}

static gboolean
open_file (LanesEventStore *self, GError **error)
{
  gint64 version = 0;

  if (sqlite3_open (self->path, &self->database) != SQLITE_OK)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("Could not open the history in %s: %s."),
                       self->path, sqlite3_errmsg (self->database));
  sqlite3_busy_timeout (self->database, BUSY_TIMEOUT_MS);

  if (!read_number (self, "PRAGMA user_version", &version, error))
    return FALSE;
  if ((guint64) version > G_N_ELEMENTS (migrations))
    return lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("The history in %s was written by a newer Lanes. Upgrade Lanes to use it."), self->path);

  return execute (self, settings, error) &&
         ((guint64) version == G_N_ELEMENTS (migrations) || migrate (self, version, error)) &&
         (self->insert = lanes_event_store_prepare (self, insert_sql, error)) != NULL &&
         (self->amend = lanes_event_store_prepare (self, amend_sql, error)) != NULL &&
         (self->limit != 0 ? lanes_event_store_set_limit (self, self->limit, error)
                           : lanes_event_store_get_limit (self, &self->limit, error));
}

static void
close_file (LanesEventStore *self)
{
  g_clear_pointer (&self->insert, sqlite3_finalize);
  g_clear_pointer (&self->amend, sqlite3_finalize);
  g_clear_pointer (&self->database, sqlite3_close);
}

/* Renames a damaged file, with its log, and begins a new one. If that failed, as on a full
 * disk, it is called again. */
static gboolean
set_aside (LanesEventStore *self, GError **error)
{
  static const char *const endings[] = { "-shm", "-wal", "" };
  g_autofree char *aside =
      g_strdup_printf ("%s.damaged-%" G_GINT64_FORMAT, self->path, g_get_real_time ());

  if (self->database != NULL)
    sqlite3_db_config (self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, TRUE, NULL);
  close_file (self);
  for (gsize i = 0; self->is_damaged && i < G_N_ELEMENTS (endings); i++)
    {
      g_autofree char *from = g_strconcat (self->path, endings[i], NULL);
      g_autofree char *to = g_strconcat (aside, endings[i], NULL);

      if (g_rename (from, to) != 0 && errno != ENOENT)
        break;
      if (*endings[i] == '\0')
        g_message ("The history was damaged. It is now %s, and a new one begins.", aside);
    }
  self->is_damaged = FALSE;
  return open_file (self, error);
}

LanesEventStore *
lanes_event_store_open (const char *path, GError **error)
{
  g_autoptr (LanesEventStore) self = g_new0 (LanesEventStore, 1);

  self->path = g_strdup (path);
  if (open_file (self, error))
    return g_steal_pointer (&self);
  if (!self->is_damaged)
    return NULL;
  g_clear_error (error);
  return set_aside (self, error) ? g_steal_pointer (&self) : NULL;
}

void
lanes_event_store_free (LanesEventStore *self)
{
  close_file (self);
  g_free (self->path);
  g_free (self);
}

static gboolean
run (LanesEventStore *self, sqlite3_stmt *statement, GError **error)
{
  gboolean done = sqlite3_step (statement) == SQLITE_DONE || lanes_event_store_fail (self, error);

  sqlite3_reset (statement);
  return done;
}

static gboolean
insert (LanesEventStore *self, LanesEvent *event, GError **error)
{
  const char *texts[] = { event->lane_id, event->lane_name,
                          lanes_enum_to_nick (LANES_TYPE_EVENT_TYPE, (int) event->type),
                          event->summary, event->details };

  sqlite3_bind_int64 (self->insert, 1, event->time);
  for (int i = 0; i < (int) G_N_ELEMENTS (texts); i++)
    sqlite3_bind_text (self->insert, i + 2, texts[i], -1, SQLITE_STATIC);
  sqlite3_bind_int64 (self->insert, 7, event->frame);
  if (!run (self, self->insert, error))
    return FALSE;
  event->id = sqlite3_last_insert_rowid (self->database);
  return TRUE;
}

static gboolean
amend (LanesEventStore *self, const LanesAmendment *amendment, GError **error)
{
  const LanesEvent *event = amendment->event;

  sqlite3_bind_int64 (self->amend, 1, event->id);
  sqlite3_bind_int64 (self->amend, 2, amendment->frame);
  sqlite3_bind_int (self->amend, 3,
                    event->type == LANES_EVENT_ACTION && event->has_mark && event->frame != 0);
  return run (self, self->amend, error);
}

static gboolean
append (LanesEventStore *self, GPtrArray *events, GArray *amendments, GError **error)
{
  gboolean ok = execute (self, "BEGIN IMMEDIATE", error);

  for (guint i = 0; ok && i < events->len; i++)
    ok = insert (self, events->pdata[i], error);
  for (guint i = 0; ok && i < amendments->len; i++)
    ok = amend (self, &g_array_index (amendments, LanesAmendment, i), error);
  if (finish_transaction (self, ok, error))
    return TRUE;

  /* Their ids will be those of other events. */
  for (guint i = 0; i < events->len; i++)
    ((LanesEvent *) events->pdata[i])->id = 0;
  return FALSE;
}

gboolean
lanes_event_store_append (LanesEventStore *self,
                          GPtrArray *events,
                          GArray *amendments,
                          GError **error)
{
  if (!self->is_damaged && self->amend != NULL)
    {
      if (append (self, events, amendments, error))
        return TRUE;
      if (!self->is_damaged)
        return FALSE;
      g_clear_error (error);
    }

  /* The events that they were for stay in the damaged file. */
  g_array_set_size (amendments, 0);
  return set_aside (self, error) && append (self, events, amendments, error);
}

guint64
lanes_event_store_measure (LanesEventStore *self)
{
  const char *path = sqlite3_db_filename (self->database, "main");
  const char *files[] = { path, sqlite3_filename_wal (path) };
  guint64 bytes = 0;
  GStatBuf info;

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    if (g_stat (files[i], &info) == 0)
      bytes += info.st_size;
  return bytes;
}

/* Fails at once while another program reads the file, which then cannot shrink. */
static gboolean
empty_log (LanesEventStore *self, GError **error)
{
  gboolean emptied;

  sqlite3_busy_timeout (self->database, 0);
  emptied = sqlite3_wal_checkpoint_v2 (self->database, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                       NULL) == SQLITE_OK ||
            lanes_event_store_fail (self, error);
  sqlite3_busy_timeout (self->database, BUSY_TIMEOUT_MS);
  return emptied;
}

gboolean
lanes_event_store_drop_oldest (LanesEventStore *self, GError **error)
{
  gint64 can_shrink = 0, one_is_greedy = 0;

  /* No event goes unless that makes room. */
  if (!empty_log (self, error))
    return FALSE;

  /* A file from the first version learns to shrink by being written anew, once. */
  if (!read_number (self, "PRAGMA auto_vacuum", &can_shrink, error) ||
      (!can_shrink && !execute (self, "VACUUM", error)) ||
      !read_number (self, "SELECT EXISTS " GREEDY_LANE, &one_is_greedy, error) ||
      !execute (self, one_is_greedy ? DROP ("lane_id = " GREEDY_LANE) : DROP ("TRUE"), error))
    return FALSE;
  if (sqlite3_changes (self->database) == 0)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The history is empty, and still too large."));
  return execute (self, "PRAGMA incremental_vacuum", error) && empty_log (self, error);
}

gboolean
lanes_event_store_get_limit (LanesEventStore *self, guint64 *bytes, GError **error)
{
  return read_number (self, "SELECT limit_bytes FROM settings", (gint64 *) bytes, error);
}

gboolean
lanes_event_store_set_limit (LanesEventStore *self, guint64 bytes, GError **error)
{
  g_autofree char *sql =
      g_strdup_printf ("UPDATE settings SET limit_bytes = %" G_GUINT64_FORMAT, bytes);

  if (!execute (self, sql, error))
    return FALSE;
  self->limit = bytes;
  return TRUE;
}
