#include "config.h"

/* Reading the event store. Each query finds its first row by an index, so that a page costs the
 * same in a history of any length. */
#include "lanes-event-store-private.h"

#include "lanes-units.h"

/* clang-format off */
#define ID_OF_LANE "ifnull((SELECT lane_id FROM events WHERE lane = ?1 ORDER BY id DESC LIMIT 1), ?1)"

#define EVENTS \
  "SELECT id, time, lane, lane_id, type, summary, position, step, frame, frame_after, details FROM events "
#define EVENTS_AFTER EVENTS "WHERE lane_id = " ID_OF_LANE " AND id > ?2 ORDER BY id"

#define OUTLINE \
  "SELECT id, time, type, summary, position, step, frame, frame_after," \
  "  iif(json_valid(details), json_object('mark', json_extract(details, '$.mark')), '{}') AS details " \
  "FROM events WHERE lane_id = ?1 "

#define LANES \
  "SELECT lanes.id AS lane_id, last.lane AS lane, first.time AS started, last.time AS time," \
  "  last.summary AS summary, first.position AS first_position, last.position AS last_position," \
  "  first.step + (first.type = 'request') AS first_step, last.step AS last_step FROM lanes " \
  "CROSS JOIN events AS first ON first.id = (SELECT min(id) FROM events WHERE lane_id = lanes.id) " \
  "CROSS JOIN events AS last ON last.id = (SELECT max(id) FROM events WHERE lane_id = lanes.id) "
/* clang-format on */

static void
add_detail (JsonObject *details, const char *name, JsonNode *value, gpointer object)
{
  if (!json_object_has_member (object, name) &&
      !(JSON_NODE_HOLDS_NULL (value) && g_str_equal (name, "mark")))
    json_object_set_member (object, name, json_node_copy (value));
}

static void
add_column (JsonObject *object, sqlite3_stmt *row, int column)
{
  const char *name = sqlite3_column_name (row, column);
  int type = sqlite3_column_type (row, column);

  if (g_str_equal (name, "details"))
    {
      g_autoptr (JsonObject) details =
          lanes_json_parse_object ((const char *) sqlite3_column_text (row, column), -1, NULL);

      if (details != NULL)
        json_object_foreach_member (details, add_detail, object);
    }
  else if (g_str_equal (name, "time") || g_str_equal (name, "started"))
    {
      g_autofree char *time = lanes_time_format (sqlite3_column_int64 (row, column));

      lanes_json_set_text (object, name, time);
    }
  else if (type == SQLITE_INTEGER)
    json_object_set_int_member (object, name, sqlite3_column_int64 (row, column));
  else
    lanes_json_set_text (object, name, (const char *) sqlite3_column_text (row, column));
}

/* Each row as a JSON object of its columns. @sql takes a lane, a number and a limit. */
static GStrv
query (LanesEventStore *self,
       const char *sql,
       const char *lane,
       gint64 number,
       guint limit,
       GError **error)
{
  g_autoptr (GPtrArray) objects = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (sqlite3_stmt) rows = lanes_event_store_prepare (self, sql, error);
  int status;

  if (rows == NULL)
    return NULL;
  sqlite3_bind_text (rows, 1, lane, -1, SQLITE_STATIC);
  sqlite3_bind_int64 (rows, 2, number);
  sqlite3_bind_int64 (rows, 3, limit);

  while ((status = sqlite3_step (rows)) == SQLITE_ROW)
    {
      g_autoptr (JsonObject) object = json_object_new ();

      for (int i = 0; i < sqlite3_column_count (rows); i++)
        add_column (object, rows, i);
      g_ptr_array_add (objects, lanes_json_print_object (object));
    }
  if (status != SQLITE_DONE)
    {
      lanes_event_store_fail (self, error);
      return NULL;
    }

  g_ptr_array_add (objects, NULL);
  return (GStrv) g_ptr_array_free (g_steal_pointer (&objects), FALSE);
}

GStrv
lanes_event_store_read (LanesEventStore *self,
                        const char *lane_name,
                        gint64 after,
                        guint limit,
                        GError **error)
{
  const char *sql = after < 0 ? "SELECT * FROM (" EVENTS_AFTER " DESC LIMIT ?3) ORDER BY id"
                              : EVENTS_AFTER " LIMIT ?3";

  return query (self, sql, lane_name, after, limit, error);
}

GStrv
lanes_event_store_read_outline (LanesEventStore *self,
                                const char *lane_id,
                                LanesNumbering numbering,
                                gint64 first,
                                guint limit,
                                GError **error)
{
  const char *sql = numbering == LANES_BY_STEP
                        ? OUTLINE "AND type != 'request' AND step >= ?2 ORDER BY step LIMIT ?3"
                        : OUTLINE "AND position >= ?2 ORDER BY position LIMIT ?3";

  return query (self, sql, lane_id, first, limit, error);
}

GStrv
lanes_event_store_list_lanes (LanesEventStore *self,
                              const char *lane_name,
                              guint limit,
                              GError **error)
{
  const char *sql = lane_name != NULL ? LANES "WHERE lanes.id = " ID_OF_LANE " LIMIT ?3"
                                      : LANES "ORDER BY lanes.rowid DESC LIMIT ?3";

  return query (self, sql, lane_name, 0, limit, error);
}
